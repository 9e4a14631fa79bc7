//! Turns one instruction for each lane into vector instructions with registers.

mod allocate;
mod blocks;
mod coalesce;
mod combine;
mod dead_code;
mod groups;
mod lives;
mod outputs;
mod pack;
mod tidy;

use crate::machine::Routine;
use crate::{Options, Result};
use dxbc_parse::Version;
use groups::Groups;
use pack::Reach;

pub(crate) fn arrange(routine: &mut Routine, version: Version, options: Options) -> Result<()> {
    let optimises = !options.skip_optimisation;
    dead_code::remove(routine);
    if optimises {
        combine::combine(routine, version);
        coalesce::coalesce(routine)?;
    }
    let mut groups = Groups::new(routine.lane_count);
    pack::pack(routine, &mut groups, Reach::Operation);
    if optimises {
        outputs::write_directly(routine);
    }
    pack::pack(routine, &mut groups, if optimises { Reach::Window } else { Reach::Neighbour });
    allocate::allocate(routine, &groups)?;
    tidy::tidy(routine);
    Ok(())
}
