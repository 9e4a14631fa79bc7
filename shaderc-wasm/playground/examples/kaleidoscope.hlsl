// The playground shows only the bytecode of this shader.

cbuffer Mirror : register(b0)
{
    float  time;
    float2 resolution;
    int    wedges = 6;
    float  zoom = 0.7;
};

Texture2D    picture  : register(t0);
SamplerState repeated : register(s0);

float4 main(float4 pixel : SV_Position) : SV_Target
{
    float2 at = (pixel.xy - resolution / 2) / resolution.y;
    float wedge = 6.28318 / wedges;
    float angle = abs(frac(atan2(at.y, at.x) / wedge) - 0.5) * wedge;
    float2 uv = float2(cos(angle), sin(angle)) * length(at) * zoom;
    return picture.Sample(repeated, uv + time * 0.03);
}
