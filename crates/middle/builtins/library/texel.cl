//! Texel formats: from an image's bytes to four channels, and back. "Stored" channels are in the order of memory.
//!
//! A launch fixes `order` and `type`, so the tests on them cost nothing in the generated code.

// OpenCL C 1.2 has no name for this order.
#define ORDER_ABGR 0x10C3

// How many channels a texel stores.
int channel_count(int order) {
    if (order == CLK_RGBA || order == CLK_BGRA || order == CLK_ARGB || order == ORDER_ABGR) return 4;
    return order == CLK_RG || order == CLK_RA ? 2 : 1;
}

bool is_packed(int type) { return type >= CLK_UNORM_SHORT_565 && type <= CLK_UNORM_INT_101010; }

// The bytes in a channel, or in a whole packed texel.
int channel_size(int type) {
    if (type == CLK_SNORM_INT8 || type == CLK_UNORM_INT8 || type == CLK_SIGNED_INT8 || type == CLK_UNSIGNED_INT8) {
        return 1;
    }
    bool wide = type == CLK_UNORM_INT_101010 || type == CLK_SIGNED_INT32 || type == CLK_UNSIGNED_INT32;
    return wide || type == CLK_FLOAT ? 4 : 2;
}

int texel_size(int order, int type) { return channel_count(order) * channel_size(type); }

bool is_signed_normalized(int type) { return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16; }

// Where each channel starts in its word, and the largest number that its bits hold.
uint4 channel_shifts(int type) {
    uint green = type == CLK_UNORM_INT_101010 ? 10 : 5, red = type == CLK_UNORM_SHORT_565 ? 11 : 2 * green;
    uint bits = 8 * channel_size(type);
    return is_packed(type) ? (uint4)(red, green, 0, 0) : (uint4)(0, bits, 2 * bits, 3 * bits) & 31;
}

uint4 channel_masks(int type) {
    uint outer = type == CLK_UNORM_INT_101010 ? 1023 : 31, green = type == CLK_UNORM_SHORT_565 ? 63 : outer;
    uint whole = 0xffffffffu >> (32 - 8 * channel_size(type));
    return is_packed(type) ? (uint4)(outer, green, outer, outer) : (uint4)whole;
}

// The stored channels' bits, zero-extended. A texel is read whole, since each read is a gather.
uint4 load_channels(global uchar *texel, int order, int type) {
    int size = texel_size(order, type);
    uint4 words = 0;
    if (size == 16) words = *(global uint4 *)texel;
    else if (size == 8) words.xy = *(global uint2 *)texel;
    else if (size == 4) words.x = *(global uint *)texel;
    else if (size == 2) words.x = *(global ushort *)texel;
    else words.x = *texel;
    if (is_packed(type) || channel_size(type) == 1) words = words.xxxx;
    else if (channel_size(type) == 2) words = words.xxyy;
    return words >> channel_shifts(type) & channel_masks(type);
}

void store_channels(global uchar *texel, int order, int type, uint4 channels) {
    int size = texel_size(order, type);
    uint4 words = (channels & channel_masks(type)) << channel_shifts(type);
    if (is_packed(type)) words.x = words.x | words.y | words.z;
    else if (channel_size(type) == 1) words.x = words.x | words.y | words.z | words.w;
    else if (channel_size(type) == 2) words.xy = words.xz | words.yw;
    if (size == 16) *(global uint4 *)texel = words;
    else if (size == 8) *(global uint2 *)texel = words.xy;
    else if (size == 4) *(global uint *)texel = words.x;
    else if (size == 2) *(global ushort *)texel = (ushort)words.x;
    else *texel = (uchar)words.x;
}

int4 extend_signs(uint4 channels, int type) {
    int spare = 32 - 8 * channel_size(type);
    return as_int4(channels << spare) >> spare;
}

// The integer that stands for 1.0 in a normalized channel.
float4 channel_units(int type) {
    return convert_float4(as_int4(channel_masks(type) >> (is_signed_normalized(type) ? 1 : 0)));
}

float4 decode_floats(uint4 channels, int type) {
    if (type == CLK_FLOAT) return as_float4(channels);
    if (type == CLK_HALF_FLOAT) {
        ushort4 halves = convert_ushort4(channels);
        return vload_half4(0, (half *)&halves);
    }
    // A reciprocal in two parts rounds as the division would.
    float4 units = channel_units(type), inverse = 1.0f / units, inverse_lo = fma(-inverse, units, 1.0f) / units;
    bool is_signed = is_signed_normalized(type);
    float4 numbers = convert_float4(is_signed ? extend_signs(channels, type) : as_int4(channels));
    float4 result = fma(numbers, inverse, numbers * inverse_lo);
    return is_signed ? fmax(result, -1.0f) : result;
}

uint4 encode_floats(float4 channels, int type) {
    if (type == CLK_FLOAT) return as_uint4(channels);
    if (type == CLK_HALF_FLOAT) {
        ushort4 halves;
        vstore_half4(channels, 0, (half *)&halves);
        return convert_uint4(halves);
    }
    float4 units = channel_units(type), scaled = channels * units;
    // The spec saturates to the integer type, so a signed channel can reach one step below -1.
    float4 least = is_signed_normalized(type) ? -units - 1.0f : (float4)0.0f;
    scaled = scaled > least ? (scaled < units ? scaled : units) : (scaled == scaled ? least : (float4)0.0f);
    return as_uint4(scaled + (float4)ROUNDER) - as_uint(ROUNDER);
}

// Red, green, blue and alpha from the stored channels. `one` is the bits of the alpha that a format may lack.
uint4 to_rgba(uint4 stored, int order, uint one) {
    switch (order) {
    case CLK_RGBA: return stored;
    case CLK_BGRA: return stored.zyxw;
    case CLK_ARGB: return stored.yzwx;
    case ORDER_ABGR: return stored.wzyx;
    case CLK_RGB: return (uint4)(stored.xyz, one);
    case CLK_RG: return (uint4)(stored.xy, 0, one);
    case CLK_RA: return (uint4)(stored.x, 0, 0, stored.y);
    case CLK_A: return (uint4)(0, 0, 0, stored.x);
    case CLK_INTENSITY: return stored.xxxx;
    case CLK_LUMINANCE: return (uint4)(stored.xxx, one);
    default: return (uint4)(stored.x, 0, 0, one);
    }
}

uint4 from_rgba(uint4 rgba, int order) {
    switch (order) {
    case CLK_BGRA: return rgba.zyxw;
    case CLK_ARGB: return rgba.wxyz;
    case ORDER_ABGR: return rgba.wzyx;
    case CLK_RA: return rgba.xwww;
    case CLK_A: return rgba.wwww;
    default: return rgba;
    }
}
