//! The front end's tests. What shaders compute is tested by the kernel files at the root of the project.

mod files;
mod layouts;
mod scale;

use abreast_hlsl::{Options, Program};
use abreast_ir::Module;
use abreast_source::{Config, Diagnostics, Dialect, NoIncludes, Sources, preprocess};

/// What came of compiling a text.
struct Outcome {
    program: Option<Program>,
    module: Option<Module>,
    /// Each diagnostic's line and its message, with `error: ` or `warning: ` in front.
    messages: Vec<(u32, String)>,
}

/// Compiles on a stack as large as the compiler is given, and verifies the IR.
fn compile(text: &str, options: &Options) -> Outcome {
    let run = || {
        let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
        let (file, predefined) = (sources.add("test.hlsl", text), abreast_hlsl::predefined(options, (1, 0)));
        let config = Config { dialect: Dialect::Hlsl, predefined: &predefined, ..Config::default() };
        let tokens = Some(preprocess(&mut sources, file, &config, &mut NoIncludes, &mut diagnostics));
        let tokens = tokens.filter(|_| !diagnostics.has_errors());
        let program = tokens.and_then(|tokens| abreast_hlsl::parse(&sources, &tokens, options, &mut diagnostics));
        let module =
            program.as_ref().and_then(|program| abreast_hlsl::lower(program, Default::default(), &mut diagnostics));
        assert_eq!(module.is_none(), diagnostics.has_errors());
        module.iter().for_each(|module| module.verify().unwrap());
        let messages = diagnostics.iter().map(|each| {
            let line = sources.location(each.span).map_or(0, |location| location.line);
            (line, format!("{:?}: ", each.severity).to_lowercase() + &each.message)
        });
        Outcome { program, module, messages: messages.collect() }
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, run).unwrap();
        thread.join().unwrap_or_else(|_| panic!("the compiler panicked on:\n{}", &text[..text.len().min(4000)]))
    })
}
