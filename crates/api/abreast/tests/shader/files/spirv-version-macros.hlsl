// -spirv -T cs_6_0 -fspv-target-env=vulkan1.3: the version of SPIR-V and DXC's own are macros.
#if __SPIRV_MAJOR_VERSION__ != 1 || __SPIRV_MINOR_VERSION__ != 6
#error the SPIR-V version is not defined
#endif
#if __DXC_VERSION_MAJOR * 100 + __DXC_VERSION_MINOR < 109 || !defined(__DXC_VERSION_RELEASE) || !defined(__DXC_VERSION_COMMITS)
#error the version of DXC is not defined
#endif
[numthreads(1,1,1)] void main() {}
