// A compute shader. The reflection shows how each buffer is packed.

struct Particle
{
    float3 position;
    float  age;
    float3 velocity;
    uint   seed;
};

cbuffer Step : register(b0)
{
    float3 gravity;
    float2 drag;
    float  seconds;
    uint   count;
    float  bounce[3];
};

RWStructuredBuffer<Particle> particles : register(u0);

[numthreads(64, 1, 1)]
void advance(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= count)
        return;

    Particle particle = particles[thread.x];
    particle.velocity += (gravity - particle.velocity * drag.xyx) * seconds;
    particle.position += particle.velocity * seconds;
    if (particle.position.y < 0)
        particle.velocity.y = abs(particle.velocity.y) * bounce[particle.seed % 3];
    particle.age += seconds;
    particles[thread.x] = particle;
}
