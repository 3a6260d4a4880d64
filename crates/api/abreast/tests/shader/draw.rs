//! Draws with a vertex and a pixel shader on the first Vulkan device, and checks every pixel.

use abreast::Source;
use ash::vk;

const SIZE: u32 = 8;
const FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

/// One triangle covers the target, and the matrix moves it two pixels to the right.
const SHADERS: &str = "
    struct Constants { float4x4 transform; };
    [[vk::push_constant]] Constants constants;
    struct Corner { float4 position : SV_Position; float2 at : TEXCOORD; nointerpolation int tag : TAG; };
    Corner vertex(uint id : SV_VertexID) {
        Corner corner;
        corner.at = float2(id & 1, id >> 1) * 2;
        corner.position = mul(constants.transform, float4(corner.at * 2 - 1, 0, 1));
        corner.tag = (int(id) - 7) % 4;
        return corner;
    }
    float4 pixel(Corner corner) : SV_Target {
        float slope = ddx(corner.at.x);
        if (corner.position.y > 7) discard;
        return float4(corner.at, corner.tag, slope);
    }";
const TRANSFORM: [[f32; 4]; 4] =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.5, 0.0, 0.0, 1.0]];

#[test]
fn a_triangle_has_the_right_pixels() {
    let [vertex, pixel] = [("vertex", "vs_6_0"), ("pixel", "ps_6_0")].map(|(entry, profile)| {
        let shader = Source::new("triangle.hlsl", SHADERS).entry(entry).profile(profile).spirv().unwrap();
        super::validate(&shader).unwrap();
        shader.words
    });
    // SAFETY: both modules are valid.
    let pixels = unsafe { draw(&vertex, &pixel) }.unwrap();
    for (index, actual) in (0..).zip(pixels) {
        let (x, y) = ((index % SIZE) as f32, (index / SIZE) as f32);
        let expected = if x < 2.0 || y == 7.0 { [0.0; 4] } else { [(x - 1.5) / 8.0, (y + 0.5) / 8.0, -3.0, 0.125] };
        assert!(
            actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
            "({x}, {y}) is {actual:?}, not {expected:?}"
        );
    }
}

/// The pixels after one draw of three vertices. Nothing is destroyed, since the process soon ends.
///
/// # Safety
///
/// The modules must be valid.
unsafe fn draw(vertex: &[u32], pixel: &[u32]) -> Result<Vec<[f32; 4]>, Box<dyn std::error::Error>> {
    // SAFETY: each object is made from those before it, and the pixels are read once the queue is idle.
    unsafe {
        let entry = Box::leak(Box::new(ash::Entry::load()?));
        let instance = entry.create_instance(&vk::InstanceCreateInfo::default(), None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device; install lavapipe")?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let device =
            instance.create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)?;
        let types = instance.get_physical_device_memory_properties(physical).memory_types;
        let allocate = |needs: vk::MemoryRequirements, flags| {
            let index = (0..32)
                .find(|&index| needs.memory_type_bits >> index & 1 == 1 && types[index].property_flags.contains(flags));
            device.allocate_memory(
                &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index.unwrap() as u32),
                None,
            )
        };

        let (area, one) = (vk::Rect2D::from(vk::Extent2D { width: SIZE, height: SIZE }), vk::SampleCountFlags::TYPE_1);
        let image =
            vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(FORMAT).extent(area.extent.into());
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = device.create_image(&image.mip_levels(1).array_layers(1).samples(one).usage(usage), None)?;
        device.bind_image_memory(
            image,
            allocate(device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::empty())?,
            0,
        )?;
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let view = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(FORMAT);
        let views = [device.create_image_view(&view.subresource_range(range), None)?];
        let buffer =
            vk::BufferCreateInfo::default().size((SIZE * SIZE * 16).into()).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = device.create_buffer(&buffer, None)?;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = allocate(device.get_buffer_memory_requirements(buffer), visible)?;
        device.bind_buffer_memory(buffer, memory, 0)?;

        let general = vk::ImageLayout::GENERAL;
        let attachments = [vk::AttachmentDescription::default()
            .format(FORMAT)
            .samples(one)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .final_layout(general)];
        let references = [vk::AttachmentReference::default().layout(general)];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&references)];
        let pass = device.create_render_pass(
            &vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses),
            None,
        )?;
        let target = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&views)
            .width(SIZE)
            .height(SIZE)
            .layers(1);
        let target = device.create_framebuffer(&target, None)?;
        let constants = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(64)];
        let layout = device
            .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants), None)?;
        let stages =
            [(vertex, vk::ShaderStageFlags::VERTEX, c"vertex"), (pixel, vk::ShaderStageFlags::FRAGMENT, c"pixel")].map(
                |(code, stage, name)| {
                    let module =
                        device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None).unwrap();
                    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(name)
                },
            );
        let (viewports, scissors) =
            ([vk::Viewport::default().width(SIZE as f32).height(SIZE as f32).max_depth(1.0)], [area]);
        let blends = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let pipelines = device.create_graphics_pipelines(
            vk::PipelineCache::null(),
            &[vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&vk::PipelineVertexInputStateCreateInfo::default())
                .input_assembly_state(
                    &vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST),
                )
                .viewport_state(
                    &vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors),
                )
                .rasterization_state(&vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0))
                .multisample_state(&vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(one))
                .color_blend_state(&vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends))
                .layout(layout)
                .render_pass(pass)],
            None,
        );

        let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
        let commands = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
        )?[0];
        let barrier = || {
            let (all, any) =
                (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
            let memory = [vk::MemoryBarrier::default().src_access_mask(any).dst_access_mask(any)];
            device.cmd_pipeline_barrier(
                commands,
                all,
                all | vk::PipelineStageFlags::HOST,
                vk::DependencyFlags::empty(),
                &memory,
                &[],
                &[],
            );
        };
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        let (begin, black) =
            (vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(target), [vk::ClearValue::default()]);
        device.cmd_begin_render_pass(
            commands,
            &begin.render_area(area).clear_values(&black),
            vk::SubpassContents::INLINE,
        );
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipelines.map_err(|(_, error)| error)?[0]);
        device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::VERTEX, 0, bytemuck::bytes_of(&TRANSFORM));
        device.cmd_draw(commands, 3, 1, 0, 0);
        device.cmd_end_render_pass(commands);
        barrier();
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(area.extent.into());
        device.cmd_copy_image_to_buffer(commands, image, general, buffer, &[region]);
        barrier();
        device.end_command_buffer(commands)?;
        device.queue_submit(
            device.get_device_queue(0, 0),
            &[vk::SubmitInfo::default().command_buffers(&[commands])],
            vk::Fence::null(),
        )?;
        device.device_wait_idle()?;
        let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
        Ok(std::slice::from_raw_parts(mapped.cast(), (SIZE * SIZE) as usize).to_vec())
    }
}
