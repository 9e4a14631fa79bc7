// Edit anything: the output and the preview follow as you type.

cbuffer Scene : register(b0)
{
    float2 resolution;
    float  time;
    float3 sun         = float3(-0.8, 0.5, 0.6);
    float3 haze_colour = float3(0.3, 0.6, 1.0);
    float  haze        = 0.8;
};

Texture2D    ground   : register(t0);
SamplerState repeated : register(s0);

float3 surface(float3 normal)
{
    float2 uv = float2(atan2(normal.x, normal.z), acos(normal.y)) / 3.14159;
    float3 albedo = ground.Sample(repeated, uv + float2(time * 0.03, 0)).rgb;
    float light = saturate(dot(normal, normalize(sun)));
    return albedo * (0.08 + light);
}

float4 shade(float4 pixel : SV_Position) : SV_Target
{
    float2 at = (pixel.xy - resolution / 2) / resolution.y * float2(2.5, -2.5);
    float radius = length(at);
    float3 normal = normalize(float3(at, sqrt(saturate(1 - radius * radius))));
    float3 colour = surface(normal) * smoothstep(1, 0.99, radius);
#ifndef NO_HAZE
    float facing = saturate(0.55 + 0.6 * dot(normal, normalize(sun)));
    colour += haze_colour * haze * facing * exp(-9 * abs(radius - 1));
#endif
    return float4(colour, 1);
}

// One triangle that covers the screen.
float4 cover(uint vertex : SV_VertexID) : SV_Position
{
    return float4(float2(vertex & 1, vertex >> 1) * 4 - 1, 0, 1);
}
