//! Control flow.

use super::{computes, reads, shade};
use shader_tests::bits;
use shader_tests::job::{Format, Texture, View};
use shader_tests::rig::Rig;

#[test]
fn cases_group_fall_through_and_default_sits_anywhere() {
    let code = "mov r0.x, l(0)
        switch r4.x
          case l(1)
          case l(2)
            iadd r0.x, r0.x, l(1)
            break
          default
            iadd r0.x, r0.x, l(10)
          case l(3)
            iadd r0.x, r0.x, l(100)
            breakc_nz r4.y
          case l(-4)
            iadd r0.x, r0.x, l(1000)
        endswitch";
    for (selector, stops, expected) in
        [(1, 0, 1), (2, 0, 1), (9, 1, 110), (9, 0, 1110), (3, 1, 100), (-4, 1, 1000)]
    {
        computes(code, &[bits![selector, stops, 0, 0]], &[expected]);
    }
}

#[test]
fn loops_carry_values_in_parallel() {
    let code = "mov r0.xyzw, l(0, 1, 0, 0)
        mov r1.xy, l(1.0, 0, 0, 0)
        loop
          iadd r0.z, r0.z, l(1)
          ult r2.x, r4.x, r0.z
          breakc_nz r2.x
          mov r0.xy, r0.yxxx
          iadd r0.y, r0.y, r0.x
          and r2.x, r0.z, l(3)
          switch r2.x
            case l(0)
              continue
            case l(1)
              mul r1.x, r1.x, l(2.0)
              break
          endswitch
          ieq r2.x, r2.x, l(2)
          continuec_nz r2.x
          mov r2.y, r0.z
          loop
            iadd r0.w, r0.w, l(1)
            ushr r2.y, r2.y, l(1)
            breakc_z r2.y
          endloop
          mov r1.y, r2.x
        endloop";
    computes(code, &[bits![7, 0, 0, 0]], &bits![13, 21, 8, 1 + 2 + 3 + 3, 4.0, 0]);
}

#[test]
fn continue_gets_out_of_nested_switches() {
    let code = "mov r0.xyz, l(0, 0, 0, 0)
        loop
          iadd r0.x, r0.x, l(1)
          ult r1.x, r4.x, r0.x
          breakc_nz r1.x
          and r1.xyz, r0.xxxx, l(1, 2, 4, 0)
          switch r1.x
            case l(1)
              switch r1.y
                case l(2)
                  switch r1.z
                    case l(4)
                      continue
                  endswitch
                  iadd r0.y, r0.y, l(100)
                default
                  continuec_nz r1.z
              endswitch
              iadd r0.y, r0.y, r0.x
              break
          endswitch
          iadd r0.z, r0.z, l(1)
        endloop";
    computes(code, &[bits![8, 0, 0, 0]], &bits![9, 100 + 1 + 3, 6]);
}

#[test]
fn a_register_may_change_type_between_branches() {
    let code = "if_nz r4.x
          lt r0.x, r4.y, l(2.0)
          mov r0.y, l(7)
        else
          add r0.xy, r4.yyyy, l(1.0, 2.0, 0.0, 0.0)
        endif";
    computes(code, &[bits![1, 1.0, 0, 0]], &bits![-1, 7]);
    computes(code, &[bits![0, 1.0, 0, 0]], &bits![2.0, 3.0]);
}

#[test]
fn subroutines_share_registers_and_ret_leaves_only_them() {
    let code = "mov r0.xy, l(1, 0, 0, 0)
        call label0
        callc_z r4.x, label1
        callc_nz r4.x, label0
        iadd r0.y, r0.y, l(100)
        label label0
          ishl r0.x, r0.x, l(1)
          loop
            retc_nz r4.y
            call label1
            ret
          endloop
        ret
        label label1
          iadd r0.y, r0.y, l(1)
        ret";
    computes(code, &[bits![1, 0, 0, 0]], &[4, 102]);
    computes(code, &[bits![0, 1, 0, 0]], &[2, 101]);
}

#[test]
fn outputs_are_written_on_every_exit() {
    let pixel = "ps_4_0
        dcl_input_ps linear v1.xy
        dcl_output o0.x
        dcl_temps 1
        lt r0.xy, v1.xxxx, l(0.3, 0.6, 0.0, 0.0)
        mov o0.x, l(1.0)
        retc_nz r0.x
        loop
          mov o0.x, l(2.0)
          breakc_z r0.y
          ret
        endloop
        mov o0.x, l(3.0)
        ret";
    let mut rig = Rig::default();
    let target = shade(&mut rig, pixel, 1, 3, 1);
    rig.expect(target, &bits![1.0, 2.0, 3.0]);
}

#[test]
fn a_discarded_pixel_feeds_derivatives_but_writes_nothing() {
    let pixel = "ps_5_0
        dcl_uav_raw u1
        dcl_input_ps_siv linear noperspective v0.xy, position
        dcl_output o0.x
        dcl_temps 2
        ftou r0.xy, v0.xyxx
        bfi r0.z, l(1), l(3), r0.y, l(0)
        bfi r0.z, l(1), l(2), r0.x, r0.z
        atomic_iadd u1, r0.z, l(1)
        discard_z r0.x
        mul r1.x, v0.x, v0.x
        deriv_rtx_fine o0.x, r1.x
        loop
          imm_atomic_iadd r1.y, u1, r0.z, l(10)
          breakc_nz r1.y
        endloop
        ret";
    let mut rig = Rig::default();
    let counts = rig.buffer("u1", &[0; 4]);
    let target = shade(&mut rig, pixel, 1, 2, 2);
    rig.expect_all(&[(target, &bits![0.0, 2.0, 0.0, 2.0]), (counts, &[1, 11, 1, 11])]);
}

#[test]
fn derivatives_of_inputs_work_in_divergent_flow() {
    let pixel = "ps_5_0
        dcl_input_ps linear v1.xy
        dcl_output o0.xy
        dcl_temps 1
        add r0.x, v1.x, v1.y
        lt r0.x, r0.x, l(0.75)
        mov o0.xy, l(0, 0, 0, 0)
        if_nz r0.x
          deriv_rtx_coarse o0.x, v1.x
          deriv_rty_fine o0.y, -v1.y
        endif
        ret";
    let mut rig = Rig::default();
    let target = shade(&mut rig, pixel, 2, 2, 2);
    rig.expect(target, &bits![0.5, -0.5, 0, 0, 0, 0, 0, 0]);
}

const INTERFACES: &str = "dcl_function_body fb0
    dcl_function_body fb1
    dcl_function_table ft0 = {fb0}
    dcl_function_table ft1 = {fb1}
    dcl_interface_dynamicindexed fp0[2][1] = {ft0, ft1}";

#[test]
fn interface_calls_follow_what_the_host_binds() {
    let mut rig = Rig::default();
    // For each slot: `this`, then the table.
    let instances = rig.job.buffer(&[0, 0, 0, 0, 1, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 0]);
    rig.bind_array("b0", 1, vec![View::ConstantBuffer(instances)]);
    let buffers = [[0; 12], [0, 0, 0, 0, 0, 0, 0, 0, 0, 42, 0, 0]]
        .map(|words| View::ConstantBuffer(rig.job.buffer(&words)));
    rig.bind_array("b1", 1, buffers.to_vec());
    let code = "mov r1.x, cb0[0].x
        fcall fp0[r1.x + 0][0]
        mov r0.y, r0.x
        fcall fp0[0][0]
        store_raw u0.xy, l(0), r0.xyxx
        ret
        label fb0
        mov r2.xy, this[r1.x + 0].xyxx
        mov r0.x, cb[r2.x + 0][r2.y + 0].y
        ret
        label fb1
        mov r0.x, l(7)";
    reads(&rig, INTERFACES, code, &[1], &[7, 42]);
}

#[test]
fn class_instances_choose_their_textures() {
    let mut rig = Rig::default();
    let instances = rig.job.buffer(&[0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    rig.bind_array("b0", 1, vec![View::ConstantBuffer(instances)]);
    let textures = [5, 6]
        .map(|texel| View::Texture(rig.job.texture(Texture::d2(Format::Uint(1), 1, 1), &[texel])));
    rig.bind_array("t0", 1, textures.to_vec());
    let code = "mov r1.x, this[0].z \n ld_indexable(texture2d)(uint,uint,uint,uint) r0.x, l(0, 0, 0, 0), t[r1.x + 0].xyzw";
    reads(&rig, INTERFACES, code, &[], &[6]);
}
