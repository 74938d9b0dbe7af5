//! Shaders without a GPU, and the device's ways of failing.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::layouts::{Pass, Placed, Stretch};
use super::shader::{Shader, Step};
use super::*;
use crate::engine::{Change, Universe};
use crate::life::{Cells, Pattern, Rect, Soup};

fn parse(shader: Shader) -> naga::Module {
    let wgsl = shader.wgsl();
    naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)))
}

#[test]
fn every_shader_variant_translates_to_spirv_msl_and_hlsl() {
    let mut shaders = vec![Shader::Schedule, Shader::Ceiling];
    for (rule, aged) in [("B3/S23", false), ("B3/S23", true), ("B03/S23", false), ("345/2/200", true)] {
        let rule: Rule = rule.parse().unwrap();
        shaders
            .extend([Shader::Seam { planes: rule.planes() }, Shader::Sample { planes: rule.planes(), aged }]);
        shaders.extend(
            [Shape::Tall, Shape::Wide, Shape::Portable]
                .map(|shape| Shader::Step(Step { rule, shape, walls: aged, aged })),
        );
    }
    for shader in shaders {
        let module = parse(shader);
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        spv::write_vec(&module, &info, &spv::Options { lang_version: (1, 3), ..Default::default() }, None)
            .unwrap();
        let metal = msl::Options { lang_version: (2, 2), ..Default::default() };
        msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
        let direct3d = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        hlsl::Writer::new(String::new(), &direct3d, &Default::default()).write(&module, &info, None).unwrap();
    }
}

#[test]
fn shader_structs_are_laid_out_as_their_rust_twins() {
    macro_rules! check {
        ($shader:expr, $name:ident { $($field:ident),* }) => {{
            let module = parse($shader);
            let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(stringify!($name))).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
            let members: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!(members, [$((stringify!($field), std::mem::offset_of!($name, $field))),*]);
            assert_eq!(*span as usize, size_of::<$name>());
        }};
    }
    check!(
        Shader::Schedule,
        Pass { generations, phase, side, wake_all, aged, slots, entry, first_job, columns }
    );
    check!(Shader::Schedule, Links { around, inside, scheduled });
    check!(Shader::Schedule, Status { changes, population, undrained });
    check!(Shader::Seam { planes: 1 }, Stretch { slot, row_column_len, to });
    check!(Shader::Sample { planes: 1, aged: true }, Placed { at, slot });
}

fn r_pentomino(gpu: &Gpu) -> Universe {
    let pattern = Pattern { cells: Cells::picture(".OO OO. .O."), ..Pattern::default() };
    Universe::of(&EngineConfig::new(Some(gpu.clone()), true), &pattern).unwrap()
}

#[test]
fn the_default_limits_are_enough() {
    let mut universe = r_pentomino(&Gpu::open(&Gpu::for_tests().adapter, wgpu::Limits::default()).unwrap());
    universe.advance(1103).unwrap();
    assert_eq!(universe.population(), 116);
}

#[test]
fn a_world_too_large_for_the_adapter_is_an_error_that_loses_nothing() {
    let config =
        EngineConfig { budget: u64::MAX, ..EngineConfig::new(Some(Gpu::headless(None).unwrap()), true) };
    let mut universe = Universe::of(&config, &r_pentomino(&Gpu::for_tests()).pattern().unwrap()).unwrap();
    // A software adapter runs out of memory at the first size. Any adapter runs out of rows at the second.
    let sides = [100_000, 200_000].into_iter().skip(usize::from(!Gpu::for_tests().is_software()));
    for side in sides {
        let fill = Change::Soup { rect: Rect::centred(side, side), soup: Soup::new(0.5, 0).unwrap() };
        assert!(matches!(universe.apply(&fill), Err(Error::Unavailable(_))), "{side}");
    }
    universe.advance(1103).unwrap();
    assert_eq!(universe.population(), 116);
}

#[test]
fn a_destroyed_device_is_an_error_everywhere() {
    let gpu = Gpu::headless(None).unwrap();
    let mut universe = r_pentomino(&gpu);
    universe.advance(10).unwrap();
    gpu.device.destroy();
    assert!(matches!(universe.pattern(), Err(Error::DeviceLost(_))));
    assert!(matches!(universe.advance(10), Err(Error::DeviceLost(_))));
}
