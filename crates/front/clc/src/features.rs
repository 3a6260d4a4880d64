//! The one table of extensions and optional features. The macros, the driver's answers and the manual come from it.

use crate::Version;

/// An extension, or an optional feature of OpenCL C 3.0. Each is also a macro.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// Its name. Those of optional features start with `__opencl_c_`.
    pub name: &'static str,
    /// The major version of its specification.
    pub major: u32,
    /// The first version of the language in which it is a macro.
    pub since: Version,
    /// What it gives, for the manual.
    pub summary: &'static str,
}

impl Feature {
    /// Whether it is an extension, and not an optional feature.
    pub fn is_extension(&self) -> bool {
        self.name.starts_with("cl_")
    }
}

const fn extension(name: &'static str, summary: &'static str) -> Feature {
    Feature { name, major: 1, since: Version::V1_0, summary }
}

const fn optional(name: &'static str, summary: &'static str) -> Feature {
    Feature { name, major: 3, since: Version::V2_0, summary }
}

/// The features that change what a declaration means.
pub(crate) const GENERIC_SPACE: &str = "__opencl_c_generic_address_space";
pub(crate) const GLOBAL_VARIABLES: &str = "__opencl_c_program_scope_global_variables";

/// All that exist. Every device has them all.
pub const FEATURES: &[Feature] = &[
    extension("cl_khr_byte_addressable_store", "Stores of single bytes"),
    extension("cl_khr_global_int32_base_atomics", "`atom_add` and its kin in global memory"),
    extension("cl_khr_global_int32_extended_atomics", "`atom_min`, `atom_and` and their kin in global memory"),
    extension("cl_khr_local_int32_base_atomics", "`atom_add` and its kin in local memory"),
    extension("cl_khr_local_int32_extended_atomics", "`atom_min`, `atom_and` and their kin in local memory"),
    extension("cl_khr_int64_base_atomics", "`atom_add` and its kin on 64 bits"),
    extension("cl_khr_int64_extended_atomics", "`atom_min`, `atom_and` and their kin on 64 bits"),
    Feature {
        since: Version::V2_0,
        ..extension("cl_ext_float_atomics", "`atomic_fetch_add`, `_sub`, `_min` and `_max` on `float` and `double`")
    },
    extension("cl_khr_fp16", "`half`: arithmetic, vectors, conversions, math functions and `read_imageh`"),
    extension("cl_khr_fp64", "`double`"),
    extension("cl_khr_3d_image_writes", "`write_imagef` and its kin on 3D images"),
    extension("cl_khr_image2d_from_buffer", "2D images whose texels are a buffer's bytes"),
    extension("cl_khr_extended_bit_ops", "`bitfield_insert`, `bitfield_extract_signed` and `_unsigned`, `bit_reverse`"),
    Feature { major: 2, ..extension("cl_khr_integer_dot_product", "`dot` and `dot_acc_sat` of four bytes") },
    extension("cl_khr_subgroups", "Sub-groups: ids, barriers, votes, broadcasts, reductions and scans"),
    extension("cl_khr_subgroup_extended_types", "Those on 8- and 16-bit integers, and broadcasts of vectors"),
    extension("cl_khr_subgroup_non_uniform_vote", "`sub_group_elect`, and votes in divergent code"),
    extension("cl_khr_subgroup_ballot", "Ballots, their masks and counts, and `sub_group_broadcast_first`"),
    extension("cl_khr_subgroup_non_uniform_arithmetic", "Reductions and scans in divergent code, with more operations"),
    extension("cl_khr_subgroup_shuffle", "`sub_group_shuffle` and `_xor`"),
    extension("cl_khr_subgroup_shuffle_relative", "`sub_group_shuffle_up` and `_down`"),
    extension("cl_khr_subgroup_clustered_reduce", "Reductions over part of a sub-group"),
    extension("cl_khr_subgroup_rotate", "`sub_group_rotate` and `sub_group_clustered_rotate`"),
    extension("cl_intel_subgroups", "Shuffles of vectors and of pairs, and block reads and writes"),
    extension("cl_intel_required_subgroup_size", "The attribute `intel_reqd_sub_group_size`"),
    extension("cl_khr_work_group_uniform_arithmetic", "Products and logic over a whole work-group"),
    extension("cl_khr_il_program", "SPIR-V as input"),
    extension("cl_khr_spirv_queries", "The lists of what SPIR-V may declare"),
    extension("cl_khr_spirv_linkonce_odr", "SPIR-V's linkage `LinkOnceODR`"),
    extension("cl_khr_spirv_no_integer_wrap_decoration", "SPIR-V's decorations `NoSignedWrap` and `NoUnsignedWrap`"),
    extension("cl_khr_expect_assume", "SPIR-V's hints `OpExpectKHR` and `OpAssumeTrueKHR`"),
    extension("cl_khr_device_uuid", "The UUIDs of the device and the driver"),
    extension("cl_khr_suggested_local_work_size", "The local size that a launch would get"),
    extension("cl_intel_unified_shared_memory", "Host, device and shared allocations, as SYCL uses them"),
    extension("cl_amd_media_ops", "`amd_bitalign`, `amd_sad` and their kin"),
    extension("cl_amd_media_ops2", "`amd_bfe`, `amd_min3` and their kin"),
    Feature { since: Version::V1_0, ..optional("__opencl_c_int64", "`long`") },
    optional("__opencl_c_fp16", "`half`"),
    optional("__opencl_c_fp64", "`double`"),
    optional("__opencl_c_images", "Images and samplers"),
    optional("__opencl_c_3d_image_writes", "Writes to 3D images"),
    optional("__opencl_c_read_write_images", "`read_write` images"),
    optional(GENERIC_SPACE, "Pointers that name no address space, `to_global` and its kin"),
    optional(GLOBAL_VARIABLES, "Program-scope and `static` variables in global memory"),
    optional("__opencl_c_atomic_order_acq_rel", "Atomic operations that acquire and release"),
    optional("__opencl_c_atomic_order_seq_cst", "Sequentially consistent atomic operations"),
    optional("__opencl_c_atomic_scope_device", "Atomic operations across the device"),
    optional("__opencl_c_subgroups", "Sub-groups"),
    optional("__opencl_c_work_group_collective_functions", "`work_group_reduce_add`, scans, votes and broadcasts"),
    optional("__opencl_c_integer_dot_product_input_4x8bit", "Dot products of `char4` and `uchar4`"),
    optional("__opencl_c_integer_dot_product_input_4x8bit_packed", "Dot products of bytes in a `uint`"),
    optional("__opencl_c_ext_fp32_global_atomic_add", "Atomic sums of `float` in global memory"),
    optional("__opencl_c_ext_fp32_local_atomic_add", "Atomic sums of `float` in local memory"),
    optional("__opencl_c_ext_fp32_global_atomic_min_max", "Atomic extremes of `float` in global memory"),
    optional("__opencl_c_ext_fp32_local_atomic_min_max", "Atomic extremes of `float` in local memory"),
    optional("__opencl_c_ext_fp64_global_atomic_add", "Atomic sums of `double` in global memory"),
    optional("__opencl_c_ext_fp64_local_atomic_add", "Atomic sums of `double` in local memory"),
    optional("__opencl_c_ext_fp64_global_atomic_min_max", "Atomic extremes of `double` in global memory"),
    optional("__opencl_c_ext_fp64_local_atomic_min_max", "Atomic extremes of `double` in local memory"),
];

/// What a name belongs to, if that is a part of OpenCL C 2.0 which is absent.
pub(crate) fn absent(name: &str) -> Option<&'static str> {
    const PARTS: [(&str, &str); 2] = [
        ("pipes are", "pipe reserve_id_t read_pipe write_pipe reserve_read_pipe reserve_write_pipe"),
        (
            "blocks and device-side enqueue are",
            "__block queue_t clk_event_t ndrange_t enqueue_kernel get_default_queue",
        ),
    ];
    PARTS.iter().find(|(_, names)| crate::lists(names, name)).map(|&(part, _)| part)
}
