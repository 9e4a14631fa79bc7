//! One binding for each resource of a pipeline.
//!
//! Direct3D has registers for each stage. A resource keeps the binding of its register unless another
//! resource has that already, and then takes the next one that nothing in the pipeline wants.

use super::{Error, Options};
use dxbc_ir::{
    Binding, BindingError, BindingRules, BufferKind, Count, GlobalId, GlobalKind, ImageType,
    Module, RegisterClass, Usage, assign_bindings,
};
use foldhash::{HashMap, HashSet};
use std::hash::Hash;

/// What makes the resources of two stages the same.
#[derive(PartialEq, Eq, Hash)]
struct Identity<Contents> {
    name: String,
    class: RegisterClass,
    is_counter: bool,
    count: Count,
    image: Option<ImageType>,
    is_depth: bool,
    buffer: Option<BufferKind>,
    contents: Contents,
    /// Stripped bytecode has only registers for names, and of those the stages share only UAVs.
    /// In Direct3D 9 each stage has its own constants.
    only_in: Option<usize>,
}

/// One stage's use of a resource.
struct Use<Contents> {
    stage: usize,
    global: GlobalId,
    identity: Identity<Contents>,
    /// Push constants have no binding to want.
    wanted: Option<Binding>,
    /// Whether the user or the source has chosen that binding.
    is_stated: bool,
}

pub(super) fn bind<Contents: Eq + Hash>(
    stages: &mut [&mut Module],
    options: &Options,
    contents: impl Fn(usize, GlobalId) -> Contents,
) -> Result<(), Error> {
    let (rules, mut uses) = (&options.bindings, Vec::new());
    for (stage, module) in stages.iter().enumerate() {
        let bindings = assign_bindings(module, rules)?;
        let used = module.global_ids().filter(|&id| module.usage(id).is_used());
        uses.extend(used.filter_map(|global| {
            let mut identity = identify(module, stage, global, contents(stage, global))?;
            identity.is_depth &= options.has_depth_textures;
            Some(Use {
                stage,
                global,
                identity,
                wanted: bindings.of(global),
                is_stated: rules.is_stated(module, global),
            })
        }));
    }
    check_push_constants(&uses)?;
    uses.sort_by_key(|it| !it.is_stated);
    let mut book = Book { wanted: uses.iter().filter_map(|it| it.wanted).collect(), ..Book::new() };
    for used in &uses {
        let binding = used.wanted.map(|wanted| book.enter(used, wanted, rules)).transpose()?;
        if let GlobalKind::Resource(resource) = &mut stages[used.stage][used.global].kind {
            resource.binding = binding;
        }
    }
    Ok(())
}

fn identify<Contents>(
    module: &Module,
    stage: usize,
    global: GlobalId,
    contents: Contents,
) -> Option<Identity<Contents>> {
    let (resource, name) = (module[global].resource()?, &module[module[global].name]);
    let class = resource.register.class;
    let is_register_file = module[global].buffer().is_some_and(|it| it.registers.is_some());
    Some(Identity {
        name: name.to_owned(),
        class,
        is_counter: resource.counter_of.is_some(),
        count: resource.count,
        image: module[global].image(),
        is_depth: module.usage(global).contains(Usage::COMPARED),
        buffer: module[global].buffer().map(|it| it.kind),
        contents,
        only_in: (is_register_file || resource.is_nameless && class != RegisterClass::Unordered)
            .then_some(stage),
    })
}

fn check_push_constants<Contents: Eq>(uses: &[Use<Contents>]) -> Result<(), Error> {
    let mut blocks = uses.iter().filter(|it| it.wanted.is_none()).map(|it| &it.identity);
    let Some(first) = blocks.next() else { return Ok(()) };
    match blocks.find(|other| (&other.name, &other.contents) != (&first.name, &first.contents)) {
        Some(other) => Err(Error::PushConstants(first.name.clone(), other.name.clone())),
        None => Ok(()),
    }
}

/// The bindings given out so far.
struct Book<'a, Contents> {
    wanted: HashSet<Binding>,
    owners: HashMap<Binding, &'a Identity<Contents>>,
    places: HashMap<&'a Identity<Contents>, Binding>,
    /// Two resources of one stage are never the same, whatever they are called.
    in_stages: HashSet<(usize, Binding)>,
    /// By set and class: the binding that a resource was last moved to.
    last_moved: HashMap<(u32, RegisterClass), u32>,
}

impl<'a, Contents: Eq + Hash> Book<'a, Contents> {
    fn new() -> Self {
        let (wanted, owners, places, in_stages, last_moved) = Default::default();
        Book { wanted, owners, places, in_stages, last_moved }
    }

    fn enter(
        &mut self,
        used: &'a Use<Contents>,
        wanted: Binding,
        rules: &BindingRules,
    ) -> Result<Binding, BindingError> {
        let identity = &used.identity;
        let shared =
            self.places.get(identity).filter(|&&it| !self.in_stages.contains(&(used.stage, it)));
        let binding = match (shared, self.owners.get(&wanted)) {
            (_, Some(&owner)) if used.is_stated && owner != identity && !rules.allows_aliases() => {
                let [first, second] =
                    [owner, identity].map(|it| format!("`{}`", it.name.escape_debug()));
                return Err(BindingError::Collision { first, second, binding: wanted });
            }
            _ if used.is_stated => wanted,
            (Some(&shared), _) => shared,
            (None, None) => wanted,
            (None, Some(_)) => self.next_free(wanted, identity)?,
        };
        self.owners.entry(binding).or_insert(identity);
        self.places.entry(identity).or_insert(binding);
        self.in_stages.insert((used.stage, binding));
        Ok(binding)
    }

    fn next_free(
        &mut self,
        wanted: Binding,
        identity: &Identity<Contents>,
    ) -> Result<Binding, BindingError> {
        let last = self.last_moved.entry((wanted.set, identity.class)).or_insert(0);
        let mut candidates =
            (wanted.binding.max(*last)..=u32::MAX).map(|binding| Binding { binding, ..wanted });
        let free = candidates.find(|it| !self.wanted.contains(it) && !self.owners.contains_key(it));
        let free = free.ok_or_else(|| BindingError::Overflow(identity.name.clone()))?;
        *last = free.binding;
        Ok(free)
    }
}
