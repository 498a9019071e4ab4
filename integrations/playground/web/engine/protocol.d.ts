// The requests and frames of the wasm module. Each mirrors a type in ../../src, where its fields are explained.

export type Point = [number, number];
/** The min corner, then the max corner. */
export type Box = [number, number, number, number];

export interface StructuresRequest {
  setup: { layout: string; count: number; structure: Record<string, { cell?: number | null; rebuild?: boolean }> };
  step: number;
  question: { near: { x: number; y: number; radius: number } } | { overlaps: { body: number } };
}

export interface StructuresFrame {
  circles: Float32Array;
  diameter: number;
  parts: {
    cells: Float32Array;
    nodes: Float32Array;
    levels: { cell: Point; bodies: number }[];
    sortedAxis: number | null;
  };
  answer: { found: Uint32Array; tested: Uint32Array; tests: number; queryTime: number };
  ownCell: Box | null;
  buildTime: number | null;
}

export interface TunnellingRequest {
  setup: { shots: string; targets: string; speed: number; spin: number; wall: number };
  restart: boolean;
  advance: boolean;
}

export interface Shot {
  plank: Point | null;
  radius: number;
  x: number;
  y: number;
  angle: number;
  velocity: number;
  spin: number;
}

export interface Round {
  fired: number;
  shot: Shot;
  target: { wall: { x: number; thickness: number } } | { shot: Shot };
}

export type Outcome = { kind: "flying" } | { kind: "through" } | { kind: "stopped"; time: number; point: Point };

export interface Score {
  outcomes: Outcome[];
  stopped: number;
  through: number;
}

export interface TunnellingFrame {
  step: number;
  lane: Point;
  rounds: Round[];
  overlap: Score;
  sweep: Score;
}

export interface StepperRequest {
  scene: string;
  physics: { gravity: number; restitution: number; friction: number };
  kick: Point | null;
  restart: boolean;
  advance: boolean;
}

export interface StepperFrame {
  spheres: Float32Array;
  capsules: Float32Array;
  impacts: Float32Array;
  time: number;
  collisions: number;
  energy: { kinetic: number; rotational: number; potential: number };
}

export interface Exchanges {
  structures: { request: StructuresRequest; frame: StructuresFrame };
  tunnelling: { request: TunnellingRequest; frame: TunnellingFrame };
  stepper: { request: StepperRequest; frame: StepperFrame };
}

export type ViewName = keyof Exchanges;

export type Ask = <V extends ViewName>(view: V, request: Exchanges[V]["request"]) => Promise<Exchanges[V]["frame"]>;
