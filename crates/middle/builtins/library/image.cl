//! Reading and writing images of every shape, as section 8 of the OpenCL 1.2 specification defines it.
//!
//! Every shape is a box of `extent` texels. An array's layers run along z, and `dimensions` axes are filtered.
//! Outside the box every stored channel is zero, which makes the border colour.

#define IMAGE_PARAMETERS global uchar *texels, int3 extent, uint2 pitches, int order, int type
#define IMAGE texels, extent, pitches, order, type

#define ADDRESS_MODE(sampler) ((sampler) & 0xe)

bool is_inside(int3 at, int3 extent) {
    return (uint)at.x < (uint)extent.x && (uint)at.y < (uint)extent.y && (uint)at.z < (uint)extent.z;
}

global uchar *texel_at(IMAGE_PARAMETERS, int3 at) {
    return texels + ((uint)at.x * texel_size(order, type) + (uint)at.y * pitches.x + (uint)at.z * pitches.y);
}

// Whether the sampler keeps every coordinate inside the image.
bool has_no_border(int sampler) {
    return ADDRESS_MODE(sampler) != CLK_ADDRESS_NONE && ADDRESS_MODE(sampler) != CLK_ADDRESS_CLAMP;
}

uint4 fetch(IMAGE_PARAMETERS, int sampler, int3 at) {
    uint4 channels = 0;
    if (has_no_border(sampler) || is_inside(at, extent)) channels = load_channels(texel_at(IMAGE, at), order, type);
    return channels;
}

// A coordinate in texels, with whole repetitions of the image taken away.
float texel_position(float coordinate, int size, int sampler) {
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) coordinate -= floor(coordinate);
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
        coordinate = fabs(coordinate - 2 * rint(0.5f * coordinate));
    }
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? coordinate * (float)size : coordinate;
}

// The index that the address mode makes of one at most a step outside a repeating image, or anywhere outside another.
int address(int index, int size, int sampler) {
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) index += index < 0 ? size : index < size ? 0 : -size;
    return has_no_border(sampler) ? clamp(index, 0, size - 1) : index;
}

// With fewer than three dimensions, `at.z` is a layer that is already in range.
int3 address_axes(int3 at, int3 extent, int dimensions, int sampler) {
    return (int3)(address(at.x, extent.x, sampler), dimensions > 1 ? address(at.y, extent.y, sampler) : 0,
                  dimensions > 2 ? address(at.z, extent.z, sampler) : at.z);
}

float3 texel_positions(float3 coordinates, int3 extent, int sampler) {
    return (float3)(texel_position(coordinates.x, extent.x, sampler), texel_position(coordinates.y, extent.y, sampler),
                    texel_position(coordinates.z, extent.z, sampler));
}

// The texel that holds a position, stopping short of where a step to the next would overflow.
int3 texel_index(float3 position, float3 coordinates, int3 extent, int dimensions) {
    int3 at = min(convert_int3_sat(floor(position)), 0x7ffffffe);
    if (dimensions < 3) at.z = clamp(convert_int_sat(rint(coordinates.z)), 0, extent.z - 1);
    return at;
}

// The three ways to find one texel's stored channels. The pass pairs each with a decoder below.

uint4 image_load(IMAGE_PARAMETERS, int3 at) { return fetch(IMAGE, CLK_ADDRESS_CLAMP, at); }

uint4 image_nearest_by_index(IMAGE_PARAMETERS, int dimensions, int sampler, int3 at) {
    if (dimensions < 3) at.z = clamp(at.z, 0, extent.z - 1);
    return fetch(IMAGE, sampler, address_axes(at, extent, dimensions, sampler));
}

uint4 image_nearest(IMAGE_PARAMETERS, int dimensions, int sampler, float3 coordinates) {
    int3 at = texel_index(texel_positions(coordinates, extent, sampler), coordinates, extent, dimensions);
    return fetch(IMAGE, sampler, address_axes(at, extent, dimensions, sampler));
}

float4 floats_to_rgba(float4 stored, int order) { return as_float4(to_rgba(as_uint4(stored), order, as_uint(1.0f))); }

float4 image_decode_float(int order, int type, uint4 stored) {
    return floats_to_rgba(decode_floats(stored, type), order);
}

uint4 image_decode_signed(int order, int type, uint4 stored) {
    return to_rgba(as_uint4(extend_signs(stored, type)), order, 1);
}

uint4 image_decode_unsigned(int order, int type, uint4 stored) { return to_rgba(stored, order, 1); }

// Reads floats with either filter. The nearest filter is the first iteration of the linear filter's loop.
float4 image_sample(IMAGE_PARAMETERS, int dimensions, int sampler, float3 coordinates) {
    bool linear = sampler & CLK_FILTER_LINEAR;
    float3 position = texel_positions(coordinates, extent, sampler);
    if (linear) position -= 0.5f;
    int3 base = texel_index(position, coordinates, extent, dimensions);
    int3 first = address_axes(base, extent, dimensions, sampler);
    int3 second = address_axes(base + 1, extent, dimensions, sampler);
    float3 far = position - floor(position), near = 1.0f - far;
    float4 sum = -0.0f;
    for (int corner = 0; corner < (linear ? 1 << dimensions : 1); corner++) {
        int3 at = (int3)(corner & 1 ? second.x : first.x, corner & 2 ? second.y : first.y,
                         dimensions > 2 && corner & 4 ? second.z : first.z);
        float weight = corner & 1 ? far.x : near.x;
        if (dimensions > 1) weight *= corner & 2 ? far.y : near.y;
        if (dimensions > 2) weight *= corner & 4 ? far.z : near.z;
        float4 texel = decode_floats(fetch(IMAGE, sampler, at), type);
        sum = linear ? fma(texel, (float4)weight, sum) : texel;
    }
    return floats_to_rgba(sum, order);
}

uint4 image_encode_float(int order, int type, uint4 rgba) {
    return encode_floats(as_float4(from_rgba(rgba, order)), type);
}

uint4 image_encode_signed(int order, int type, uint4 rgba) {
    int4 largest = as_int4(channel_masks(type) >> 1);
    return as_uint4(clamp(as_int4(from_rgba(rgba, order)), ~largest, largest));
}

uint4 image_encode_unsigned(int order, int type, uint4 rgba) {
    return min(from_rgba(rgba, order), channel_masks(type));
}

void image_store(IMAGE_PARAMETERS, int3 at, uint4 stored) {
    if (is_inside(at, extent)) store_channels(texel_at(IMAGE, at), order, type, stored);
}
