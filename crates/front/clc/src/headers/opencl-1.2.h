// The macros of OpenCL C 1.2, but for its constants.
#define __ABREAST__ 1
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __OPENCL_VERSION__ 310
#define __ENDIAN_LITTLE__ 1
#define __IMAGE_SUPPORT__ 1
#define __kernel_exec(X, type) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(type)))
#define kernel_exec(X, type) __kernel_exec(X, type)
