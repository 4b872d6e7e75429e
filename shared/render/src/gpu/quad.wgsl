// Draws one quad by the rule on `Quad`. `Instance` in pipeline.rs says what each input holds.

struct Instance {
    @location(0) corners: vec4f,
    @location(1) rect: vec4f,
    @location(2) visible: vec4f,
    @location(3) shape: vec4f,
    @location(4) tint: vec4f,
    @location(5) stretch: vec4f,
    @location(6) held: vec4f,
    @location(7) own: vec4f,
    @location(8) levels: vec4f,
    @location(9) weights: vec4f,
}

// Nothing is interpolated, so neighbouring tiles do the same arithmetic and agree on which of them owns a pixel.
struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) rect: vec4f,
    @location(1) @interpolate(flat, either) visible: vec4f,
    @location(2) @interpolate(flat, either) shape: vec4f,
    @location(3) @interpolate(flat, either) tint: vec4f,
    @location(4) @interpolate(flat, either) stretch: vec4f,
    @location(5) @interpolate(flat, either) held: vec4f,
    @location(6) @interpolate(flat, either) own: vec4f,
    @location(7) @interpolate(flat, either) levels: vec4f,
    @location(8) @interpolate(flat, either) weights: vec4f,
}

@group(0) @binding(0) var bilinear: sampler;
// A bitmap, or a video's luma.
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var blue_chroma: texture_2d<f32>;
@group(0) @binding(3) var red_chroma: texture_2d<f32>;

@vertex
fn place(@builtin(vertex_index) index: u32, quad: Instance) -> Fragment {
    let corner = select(quad.corners.xy, quad.corners.zw, vec2((index & 1u) != 0u, (index & 2u) != 0u));
    let position = vec4(corner, 0.0, 1.0);
    return Fragment(
        position, quad.rect, quad.visible, quad.shape, quad.tint, quad.stretch, quad.held, quad.own,
        quad.levels, quad.weights,
    );
}

// The signed distance to a box, from how far a point lies beyond its nearer edge on each axis.
fn box_distance(beyond: vec2f) -> f32 {
    return length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0);
}

// Where a pixel lies in the texture, in texels, and how much of it the quad covers.
fn locate(quad: Fragment) -> vec3f {
    let offset = quad.position.xy - quad.rect.xy;
    let p = vec2(dot(offset, quad.shape.xy), dot(offset, vec2(-quad.shape.y, quad.shape.x)));
    let radius = quad.shape.z;
    let to_rect = box_distance(abs(p) - quad.rect.zw + radius) - radius;
    let to_visible = box_distance(max(quad.visible.xy - p, p - quad.visible.zw));
    let coverage = clamp(0.5 - max(to_rect, to_visible), 0.0, 1.0);

    let texel = select(quad.position.xy, p * quad.stretch.xy + quad.stretch.zw, quad.shape.w != 0.0);
    let is_own = all(texel >= quad.own.xy) && all(texel < quad.own.zw);
    return vec3(texel - quad.held.xy, select(0.0, coverage, is_own));
}

@fragment
fn shade_bitmap(quad: Fragment) -> @location(0) vec4f {
    let at = locate(quad);
    return textureSampleLevel(source, bilinear, at.xy / quad.held.zw, 0.0) * quad.tint * at.z;
}

@fragment
fn shade_video(quad: Fragment) -> @location(0) vec4f {
    let at = locate(quad);
    // A chroma sample lies on the left one of its two columns, and half of an odd side is rounded up.
    let coarse = (at.xy / 2.0 + vec2(0.25, 0.0)) / ceil(quad.held.zw / 2.0);
    let samples = vec3(
        textureSampleLevel(source, bilinear, at.xy / quad.held.zw, 0.0).r,
        textureSampleLevel(blue_chroma, bilinear, coarse, 0.0).r,
        textureSampleLevel(red_chroma, bilinear, coarse, 0.0).r,
    );
    let yuv = (samples - quad.levels.xyy) * quad.levels.zww;
    let rgb = yuv.x + vec3(quad.weights.x * yuv.z, dot(quad.weights.yz, yuv.yz), quad.weights.w * yuv.y);
    return vec4(saturate(rgb), 1.0) * quad.tint * at.z;
}
