// The bundler gives these files as their text.

declare module "*.hlsl" {
  const text: string;
  export default text;
}

declare module "*.fx" {
  const text: string;
  export default text;
}
