// A textured triangle, and a kernel that finds the sum and the least of some numbers.

cbuffer Scene : register(b0)
{
    float2x2 Turn;
    float3 Tint;
};
Texture2D Paint : register(t0);
SamplerState Nearest : register(s0);

struct Corner
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
};

Corner Place(float2 position : POSITION, float2 uv : TEXCOORD)
{
    Corner corner = { mul(Turn, position), 0, 1, uv };
    return corner;
}

float4 Shade(Corner corner) : SV_Target
{
    return Paint.Sample(Nearest, corner.uv) * float4(Tint, 1);
}

float Scale;
Buffer<float> Numbers : register(t1);
RWByteAddressBuffer Total : register(u0);
groupshared int partial;

// The threads past the end of `Numbers` read 0, as in Direct3D.
[numthreads(64, 1, 1)]
void Sum(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    int number = Numbers[id] * Scale;
    if (lane == 0)
        partial = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(partial, number);
    Total.InterlockedMin(4, number);
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0)
        Total.InterlockedAdd(0, partial);
}
