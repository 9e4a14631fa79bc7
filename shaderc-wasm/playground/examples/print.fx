// An effect: each pass is linked. Choose a shader above the output.

float4x4 Transform : WORLDVIEWPROJECTION;
float3 InkColour < string UIName = "Ink"; > = { 0.1, 0.15, 0.4 };
float Dots = 40;

texture Picture;
sampler2D Smooth = sampler_state { Texture = <Picture>; MinFilter = Linear; };

float4 Place(float4 position : POSITION, inout float2 uv : TEXCOORD0) : POSITION
{
    return mul(position, Transform);
}

float4 Print(float2 uv : TEXCOORD0, uniform bool dotted) : COLOR
{
    float tone = dot(tex2D(Smooth, uv).rgb, float3(0.3, 0.6, 0.1));
    float from_dot = length(frac(uv * Dots) - 0.5) - 0.8 * (1 - tone);
    if (dotted)
        tone = smoothstep(-0.06, 0.06, from_dot);
    return float4(lerp(InkColour, float3(1, 0.97, 0.9), tone), 1);
}

technique Halftone
{
    pass Dotted
    {
        ZEnable = false;
        VertexShader = compile vs_3_0 Place();
        PixelShader = compile ps_3_0 Print(true);
    }
}

technique Duotone
{
    pass Plain
    {
        VertexShader = compile vs_3_0 Place();
        PixelShader = compile ps_3_0 Print(false);
    }
}
