//! HLSL to SPIR-V, in memory.
//!
//! ```
//! use abreast::Source;
//!
//! let text = "Texture2D sky : register(t1); SamplerState smooth : register(s2);
//!     float4 main(float2 at : TEXCOORD) : SV_Target { return sky.Sample(smooth, at); }";
//! let shader = Source::new("sky.hlsl", text).profile("ps_6_0").flags("-fvk-t-shift 10 0").spirv()?;
//! assert_eq!(shader.words[0], 0x0723_0203);
//! assert_eq!(shader.reflection.resources[0].slot.map(|slot| slot.binding), Some(11));
//! # Ok::<(), abreast::Error>(())
//! ```

use abreast_compile::shader;
pub use abreast_compile::shader::{FlagError, Job, Made, Product, Request, Shader, Slot, Tool, Version, reflect::*};
pub use abreast_ir::shader::Stage;

use crate::{Result, Source};

#[cfg(feature = "jit")]
impl crate::Kernel {
    /// Whether the HLSL declares a resource, or a constant in a buffer, of this name that the kernel has no parameter for.
    pub fn ignores(&self, name: &str) -> bool {
        let (module, name) = (self.0.compiled().executable().module(), name.split(['.', '[']).next().unwrap_or(name));
        let is_named = |resource: &&abreast_ir::shader::Resource| match resource.handle {
            _ if resource.name == name => true,
            abreast_ir::shader::Handle::Buffer(buffer) => {
                matches!(&module.layouts[buffer.contents], abreast_ir::LayoutData::Struct { fields, .. } if fields.iter().any(|field| field.name == name))
            }
            _ => false,
        };
        let is_parameter =
            |resource: &str| self.parameters().iter().any(|it| it.name.split('[').next() == Some(resource));
        module.shaders.resources.items.iter().find(is_named).is_some_and(|resource| !is_parameter(&resource.name))
    }
}

impl Source {
    /// Compiles HLSL to SPIR-V as DXC would, with DXC's own [flags](Self::flags). Without a [profile](Self::profile),
    /// the stage is that of the name's extension, such as `.frag`, or else compute.
    pub fn spirv(&self) -> Result<Shader> {
        self.feed(shader::spirv)
    }

    /// The intermediate representation that SPIR-V is written from, for people to read.
    pub fn shader_ir(&self) -> Result<String> {
        self.feed(shader::ir_text)
    }

    /// Compiles the text as a job from a [`Tool`]'s command line asks. The job's options replace the source's.
    pub fn run_job(&self, job: &Job) -> Result<Made> {
        self.feed(|input, _, includes| job.run(input, includes))
    }
}
