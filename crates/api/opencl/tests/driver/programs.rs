//! Building, linking and program binaries.

use super::support::*;

fn binary(program: cl_program) -> Vec<u8> {
    let mut bytes = vec![0; query!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES) as usize)[0]];
    let mut place = bytes.as_mut_ptr();
    check!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, size_of_val(&place), (&raw mut place).cast(), null_mut()));
    bytes
}

fn load(session: &Session, bytes: &[u8], code: cl_int) -> cl_program {
    let mut status = 1;
    let program = create!(
        clCreateProgramWithBinary(session.context, 1, &session.device, &bytes.len(), &mut bytes.as_ptr(), &mut status),
        code
    );
    assert_eq!(status, code);
    program
}

fn compile(session: &Session, source: &str) -> cl_program {
    let (program, header, mut name) =
        (session.program(source), session.program("int twice(int);"), c"math/twice.h".as_ptr());
    check!(clCompileProgram(program, 0, null(), c"-D START=21".as_ptr(), 1, &header, &mut name, None, null_mut()));
    program
}

fn link(session: &Session, options: &std::ffi::CStr, inputs: &[cl_program], code: cl_int) -> cl_program {
    let count = inputs.len() as u32;
    create!(clLinkProgram(session.context, 0, null(), options.as_ptr(), count, inputs.as_ptr(), None, null_mut()), code)
}

#[test]
fn a_failed_build_leaves_its_diagnostics_in_the_log() {
    let session = Session::new();
    let program = session.program("kernel void test(global int *data) {\n    *data = VALUE;\n}");
    assert_eq!(session.build(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    assert_eq!(session.build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    assert!(session.log(program).contains("<source>:2:13"), "{}", session.log(program));
    assert_eq!(
        query!(clGetProgramBuildInfo(program, session.device, CL_PROGRAM_BUILD_STATUS) as i32),
        [CL_BUILD_ERROR]
    );
    create!(clCreateKernel(program, c"test".as_ptr()), CL_INVALID_PROGRAM_EXECUTABLE);

    assert_eq!(session.build(program, "-D VALUE=1 -cl-std=CL3.0"), CL_SUCCESS);
    create!(clCreateKernel(program, c"other".as_ptr()), CL_INVALID_KERNEL_NAME);
    let kernel = kernel_of(program, &[]);
    check!(
        clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, null_mut(), null_mut()),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE
    );
    assert_eq!(session.build(program, "-D VALUE=2"), CL_INVALID_OPERATION);
    check!(clReleaseKernel(kernel));
    assert_eq!(session.build(program, "-D VALUE=2"), CL_SUCCESS);
}

#[test]
fn units_and_libraries_link_also_from_their_binaries() {
    let session = Session::new();
    let main = compile(&session, "#include \"math/twice.h\"\nkernel void test(global int *x) { *x = twice(START); }");
    let library =
        link(&session, c"-create-library", &[compile(&session, "int twice(int x) { return 2 * x; }")], CL_SUCCESS);
    assert!(session.log(link(&session, c"", &[main], CL_LINK_PROGRAM_FAILURE)).contains("twice"));
    link(&session, c"-enable-link-options", &[main, library], CL_INVALID_LINKER_OPTIONS);
    link(&session, c"", &[main, session.program(INCREMENT)], CL_INVALID_OPERATION);

    let loaded = [main, library].map(|program| load(&session, &binary(program), CL_SUCCESS));
    let whole = load(&session, &binary(link(&session, c"", &loaded, CL_SUCCESS)), CL_SUCCESS);
    let data = session.buffer(&[0]);
    session.launch(kernel_of(whole, &[data]), 1, &[]);
    assert_eq!(session.read::<i32>(data), [42]);
}

#[test]
fn damaged_and_foreign_binaries_are_refused() {
    let session = Session::new();
    let mut bytes = binary(compile(&session, INCREMENT));
    load(&session, &bytes[..bytes.len() - 1], CL_INVALID_BINARY);
    load(&session, b"\x7fELF of another driver", CL_INVALID_BINARY);
    *bytes.last_mut().unwrap() ^= 1;
    load(&session, &bytes, CL_INVALID_BINARY);
}

#[test]
fn the_compiler_defines_what_the_device_reports() {
    let session = Session::new();
    let extensions = text(query!(clGetDeviceInfo(session.device, CL_DEVICE_EXTENSIONS) as u8));
    let features = query!(clGetDeviceInfo(session.device, CL_DEVICE_OPENCL_C_FEATURES) as u8);
    let features = features.chunks(size_of::<cl_name_version>()).map(|entry| str::from_utf8(&entry[4..]).unwrap());
    let names = extensions
        .split(' ')
        .filter(|&name| name != "cl_khr_icd")
        .chain(features.map(|name| name.trim_end_matches('\0')));
    let source: String = names.map(|name| format!("#ifndef {name}\n#error {name}\n#endif\n")).collect();
    let program = session.program(&source);
    assert_eq!(session.build(program, "-cl-std=CL3.0"), CL_SUCCESS, "{}", session.log(program));
}
