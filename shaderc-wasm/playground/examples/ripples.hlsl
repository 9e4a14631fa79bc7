// Direct3D 9 style: constant registers, sampler2D and COLOR.

float  Time       : register(c0);
float  Strength   : register(c1) = 0.4;
float3 WaterTint  : register(c2) = { 0.7, 0.9, 1.0 };
int    Waves      : register(c3) = 40;

sampler2D Floor : register(s0);

float4 Ripple(float2 uv : TEXCOORD0) : COLOR
{
    float2 away = uv - 0.5;
    float wave = sin(length(away) * Waves - Time * 3) * Strength;
    float3 colour = tex2D(Floor, uv + normalize(away) * wave * 0.03).rgb;
    return float4(colour * WaterTint + wave * 0.15, 1);
}
