//! Formats, samplers, and the images that a buffer's texels are copied into for one launch.

use abreast_ir::shader::{Dimension, ImageFormat, Texture, sampler};
use abreast_ir::{Origin, Property, Scalar};
use ash::vk::{self, Format as Vk};

use super::context::Objects;
use super::{Vulkan, failed};
use crate::{Buffer, Result};

/// A format as Vulkan and as SPIR-V name it.
pub type Format = (Vk, ImageFormat);

/// For each of OpenCL's channel types: its bytes, and its formats of one, two and four channels.
#[rustfmt::skip]
const FORMATS: [(u64, u32, [Format; 3]); 12] = {
    use ImageFormat::*;
    [
        (0x10d0, 1, [(Vk::R8_SNORM, R8Snorm), (Vk::R8G8_SNORM, Rg8Snorm), (Vk::R8G8B8A8_SNORM, Rgba8Snorm)]),
        (0x10d1, 2, [(Vk::R16_SNORM, R16Snorm), (Vk::R16G16_SNORM, Rg16Snorm), (Vk::R16G16B16A16_SNORM, Rgba16Snorm)]),
        (0x10d2, 1, [(Vk::R8_UNORM, R8), (Vk::R8G8_UNORM, Rg8), (Vk::R8G8B8A8_UNORM, Rgba8)]),
        (0x10d3, 2, [(Vk::R16_UNORM, R16), (Vk::R16G16_UNORM, Rg16), (Vk::R16G16B16A16_UNORM, Rgba16)]),
        (0x10d7, 1, [(Vk::R8_SINT, R8i), (Vk::R8G8_SINT, Rg8i), (Vk::R8G8B8A8_SINT, Rgba8i)]),
        (0x10d8, 2, [(Vk::R16_SINT, R16i), (Vk::R16G16_SINT, Rg16i), (Vk::R16G16B16A16_SINT, Rgba16i)]),
        (0x10d9, 4, [(Vk::R32_SINT, R32i), (Vk::R32G32_SINT, Rg32i), (Vk::R32G32B32A32_SINT, Rgba32i)]),
        (0x10da, 1, [(Vk::R8_UINT, R8ui), (Vk::R8G8_UINT, Rg8ui), (Vk::R8G8B8A8_UINT, Rgba8ui)]),
        (0x10db, 2, [(Vk::R16_UINT, R16ui), (Vk::R16G16_UINT, Rg16ui), (Vk::R16G16B16A16_UINT, Rgba16ui)]),
        (0x10dc, 4, [(Vk::R32_UINT, R32ui), (Vk::R32G32_UINT, Rg32ui), (Vk::R32G32B32A32_UINT, Rgba32ui)]),
        (0x10dd, 2, [(Vk::R16_SFLOAT, R16f), (Vk::R16G16_SFLOAT, Rg16f), (Vk::R16G16B16A16_SFLOAT, Rgba16f)]),
        (0x10de, 4, [(Vk::R32_SFLOAT, R32f), (Vk::R32G32_SFLOAT, Rg32f), (Vk::R32G32B32A32_SFLOAT, Rgba32f)]),
    ]
};

/// The format of this many channels of a type, and the bytes in a texel.
fn format(channel_type: u64, channels: u8) -> Option<(Format, u32)> {
    let &(_, size, formats) = FORMATS.iter().find(|row| row.0 == channel_type)?;
    Some((formats[[1, 2, 4].iter().position(|&count| count == channels)?], size * u32::from(channels)))
}

/// The format of a texture's argument or, for a typed buffer, of its declared element; and the bytes in a texel.
pub fn format_of(texture: Texture, origin: &Origin) -> Option<(Format, u32)> {
    let channel_type = origin.property(Property::ChannelType);
    match (texture.dimension, texture.scalar, texture.signed) {
        (Dimension::Buffer, Scalar::F16, _) => format(0x10dd, texture.components),
        (Dimension::Buffer, Scalar::F32, _) => format(0x10de, texture.components),
        (Dimension::Buffer, Scalar::I16, signed) => format(if signed { 0x10d8 } else { 0x10db }, texture.components),
        (Dimension::Buffer, Scalar::I32 | Scalar::Bool, signed) => {
            format(if signed { 0x10d9 } else { 0x10dc }, texture.components)
        }
        (Dimension::Buffer, ..) => None,
        (_, scalar, signed) => {
            let suits = match channel_type {
                0x10d7..=0x10d9 => signed && !scalar.is_float(),
                0x10da..=0x10dc => !signed && !scalar.is_float(),
                _ => scalar.is_float(),
            };
            let channels = [(0x10b0, 1), (0x10b2, 2), (0x10b5, 4)]
                .into_iter()
                .find(|it| it.0 == origin.property(Property::ChannelOrder))?;
            format(channel_type, channels.1).filter(|_| suits)
        }
    }
}

/// The format in which depths of this format can be compared. Vulkan's depths lie between 0 and 1.
pub fn depth_format(vulkan: &Vulkan, name: &str, format: Vk, texels: Option<&Buffer>, is_blended: bool) -> Result<Vk> {
    let refuse = || {
        vulkan.refuse(format!("compares only one channel of uint16, or of float32 from 0 to 1, which `{name}` is not"))
    };
    let format = match (format, texels) {
        _ if !vulkan.copies_depths => return Err(vulkan.refuse("cannot compare depths")),
        (Vk::R16_UNORM, _) => Vk::D16_UNORM,
        (Vk::R32_SFLOAT, Some(texels)) => {
            let mut bytes = vec![0; texels.size()];
            texels.read(0, &mut bytes)?;
            let is_depth = |&bytes| (0.0..=1.0).contains(&f32::from_ne_bytes(bytes));
            bytes.as_chunks().0.iter().all(is_depth).then_some(Vk::D32_SFLOAT).ok_or_else(refuse)?
        }
        _ => return Err(refuse()),
    };
    // SAFETY: the physical device came from this instance.
    let properties = unsafe { vulkan.instance.get_physical_device_format_properties(vulkan.physical, format) };
    if is_blended && !properties.optimal_tiling_features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR) {
        return Err(vulkan.refuse(format!("cannot both compare `{name}` and sample it with a linear filter")));
    }
    Ok(format)
}

/// An image for one launch.
pub struct Image {
    pub image: vk::Image,
    pub view: vk::ImageView,
    /// Where its texels are in their buffer.
    pub region: vk::BufferImageCopy,
    pub buffer: vk::Buffer,
    pub writable: bool,
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(vk::REMAINING_ARRAY_LAYERS)
}

impl Image {
    /// An image for the packed texels at `place`.
    pub fn new(
        vulkan: &Vulkan,
        objects: &mut Objects,
        texture: Texture,
        origin: &Origin,
        format: Vk,
        place: (vk::Buffer, u64),
    ) -> Result<Self> {
        let [width, height, depth, layers] =
            [Property::Width, Property::Height, Property::Depth, Property::Layers].map(|it| origin.property(it) as u32);
        let (ty, view_types) = match texture.dimension {
            Dimension::D1 => (vk::ImageType::TYPE_1D, [vk::ImageViewType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY]),
            Dimension::D3 => (vk::ImageType::TYPE_3D, [vk::ImageViewType::TYPE_3D; 2]),
            Dimension::Cube => (vk::ImageType::TYPE_2D, [vk::ImageViewType::CUBE, vk::ImageViewType::CUBE_ARRAY]),
            _ => (vk::ImageType::TYPE_2D, [vk::ImageViewType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY]),
        };
        let cube = texture.dimension == Dimension::Cube;
        if cube && (width != height || layers % 6 != 0 || (layers != 6 && !texture.arrayed)) {
            return Err(vulkan.refuse("needs six square layers for each cube"));
        }
        let flags = if cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() };
        let usage = if texture.writable { vk::ImageUsageFlags::STORAGE } else { vk::ImageUsageFlags::SAMPLED };
        let usage = usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        // SAFETY: the physical device came from this instance.
        let most = unsafe {
            vulkan.instance.get_physical_device_image_format_properties(
                vulkan.physical,
                format,
                ty,
                vk::ImageTiling::OPTIMAL,
                usage,
                flags,
            )
        };
        let fits = |most: vk::ImageFormatProperties| {
            width <= most.max_extent.width
                && height <= most.max_extent.height
                && depth <= most.max_extent.depth
                && layers <= most.max_array_layers
        };
        if !most.is_ok_and(fits) {
            return Err(vulkan.refuse(format!("has no such texture of {width}x{height}x{} texels", depth * layers)));
        }
        let (extent, device) = (vk::Extent3D { width, height, depth }, &objects.context.device);
        let description =
            vk::ImageCreateInfo::default().flags(flags).image_type(ty).format(format).extent(extent).usage(usage);
        let description = description.mip_levels(1).array_layers(layers).samples(vk::SampleCountFlags::TYPE_1);
        let is_depth = matches!(format, Vk::D16_UNORM | Vk::D32_SFLOAT);
        let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let view = vk::ImageViewCreateInfo::default()
            .view_type(view_types[usize::from(texture.arrayed)])
            .format(format)
            .subresource_range(whole(aspect));
        // SAFETY: the device has just said that it has such an image, and the memory is made to its requirements.
        let (image, view) = unsafe {
            let image =
                objects.keep(device.create_image(&description, None), "make an image", ash::Device::destroy_image)?;
            let memory = objects
                .allocate(device.get_image_memory_requirements(image), &[vk::MemoryPropertyFlags::DEVICE_LOCAL])?;
            device.bind_image_memory(image, memory, 0).map_err(failed("give an image its memory"))?;
            (
                image,
                objects.keep(
                    device.create_image_view(&view.image(image), None),
                    "make an image's view",
                    ash::Device::destroy_image_view,
                )?,
            )
        };
        let subresource = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(layers);
        let region =
            vk::BufferImageCopy::default().buffer_offset(place.1).image_subresource(subresource).image_extent(extent);
        Ok(Self { image, view, region, buffer: place.0, writable: texture.writable })
    }

    /// The barrier that puts a new image into the layout that serves every use.
    pub fn first_barrier(&self) -> vk::ImageMemoryBarrier<'static> {
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.image)
            .subresource_range(whole(self.region.image_subresource.aspect_mask))
            .new_layout(vk::ImageLayout::GENERAL);
        barrier
            .dst_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
    }
}

/// The sampler with these [bits](sampler).
pub fn sampler(objects: &mut Objects, bits: u32, compares: bool) -> Result<vk::Sampler> {
    let filter = if bits & sampler::LINEAR != 0 { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let mode = match bits & sampler::ADDRESSING {
        2 => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        6 => vk::SamplerAddressMode::REPEAT,
        8 => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    };
    let description = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter);
    let description = description.address_mode_u(mode).address_mode_v(mode).address_mode_w(mode);
    let description =
        description.compare_enable(compares).compare_op(vk::CompareOp::from_raw(sampler::comparison(bits) as i32));
    // SAFETY: the description asks for nothing optional.
    let made = unsafe { objects.context.device.create_sampler(&description, None) };
    objects.keep(made, "make a sampler", ash::Device::destroy_sampler)
}
