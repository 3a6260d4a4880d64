//! What optimising for SPIR-V has to do, and has to leave alone.

use abreast_ir::Module;
use abreast_opt::{Form, inline_required};

use crate::{Setup, optimize};

fn optimized(text: &str) -> String {
    let module: Module = format!("{text}\nkernel @main").parse().unwrap();
    crate::check("shader", &module, Setup { form: Form::Shader, ..Setup::default() }).0.to_string()
}

#[test]
fn vectors_and_statics_become_whole_values() {
    let code = optimized(
        "global @color {space: private, size: 16, align: 16}
        function @set(%x: i32) {
          %at: *private = element(4) @color, 2:i32
          store(4) %at, %x
          return
        }
        function @main(%p: *global) {
          %v: i32x4 = load(16) %p
          store(16) @color, %v
          call @set 7:i32
          %w: i32x4 = load(16) @color
          store(16) %p, %w
          return
        }",
    );
    assert!(!code.contains("private =") && !code.contains("call"), "{code}");
    assert_eq!((code.matches("construct").count(), code.matches("store").count()), (1, 1), "{code}");
}

#[test]
fn nothing_is_made_that_spirv_lacks() {
    let code = optimized(
        "function @main(%p: *global) {
          %x: i32 = load(4) %p
          %high: i32 = shift_left %x, 3:i32
          %low: i32 = unsigned_shift_right %x, 29:i32
          %both: i32 = or %high, %low
          %third: i32 = unsigned_divide %both, 3:i32
          %odd: bool = equal %x, 1:i32
          %at: *global = if %odd {
            %next: *global = element(4) %p, 1:i32
            break %next
          } else {
            break %p
          }
          store(4) %at, %third
          return
        }",
    );
    assert!(!["rotate", "multiply_high", "select"].iter().any(|op| code.contains(op)), "{code}");
}

#[test]
fn calls_that_would_explode_stay_unless_a_kernel_meets_at_a_barrier_in_them() {
    let mut text = String::from("function @f0() { barrier(local); return }\n");
    for level in 1..100 {
        text += &format!("function @f{level}() {{ call @f{0}; call @f{0}; return }}\n", level - 1);
    }
    let module: Module = (text + "kernel @f99").parse().unwrap();
    let mut shader = module.clone();
    optimize(&mut shader, Form::Shader);
    assert_eq!(shader.functions.len(), 100);
    assert_eq!(inline_required(&mut module.clone(), Form::Kernel).unwrap_err().function, "f99");
}
