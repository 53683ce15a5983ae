//! Buffers, perf rows and the binary, for the other modules.

use std::path::Path;
use std::process::Command;

use ground_gate::internals::{Buffer, Samples};
use ground_gate_reports::{Format, Metric, Options, PerfRow};
use half::f16;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub fn buffer(
    format: Format,
    width: u32,
    height: u32,
    mut pixel: impl FnMut(u32, u32) -> [f64; 4],
) -> Buffer {
    let values = (0..width * height).flat_map(|index| pixel(index % width, index / width));
    let samples = match format {
        Format::U8 => Samples::U8(values.map(|value| value as u8).collect()),
        Format::U16 => Samples::U16(values.map(|value| value as u16).collect()),
        Format::F16 => Samples::F16(values.map(f16::from_f64).collect()),
        Format::F32 => Samples::F32(values.map(|value| value as f32).collect()),
        Format::U32 => Samples::U32(values.map(|value| value as u32).collect()),
    };
    Buffer { width, height, samples }
}

pub fn edited(base: &Buffer, mut edit: impl FnMut(u32, u32, [f64; 4]) -> [f64; 4]) -> Buffer {
    buffer(base.format(), base.width, base.height, |x, y| edit(x, y, base.pixel(x, y)))
}

pub fn with_pixel(base: &Buffer, at: (u32, u32), value: [f64; 4]) -> Buffer {
    edited(base, |x, y, pixel| if (x, y) == at { value } else { pixel })
}

pub struct Random(Pcg64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64::seed_from_u64(seed))
    }

    /// Between 0 and 1, and never either.
    pub fn unit(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 4_294_967_296.0
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.unit().ln()).sqrt() * (std::f64::consts::TAU * self.unit()).cos()
    }
}

pub fn options() -> Options {
    Options { certify: 0.1, rounds: 7, ..Options::default() }
}

pub fn samples(base: &[f64], candidate: &[f64], control: &[f64]) -> ground_gate_reports::Samples {
    ground_gate_reports::Samples {
        base: base.to_vec(),
        candidate: candidate.to_vec(),
        control: control.to_vec(),
    }
}

/// A row whose `gpuMs` is 10 ms in the base and `ratio` times that in the candidate, with 0.2% of noise.
pub fn timed_row(rounds: usize, ratio: f64) -> PerfRow {
    let mut random = Random::new(7);
    let mut arm = |ms: f64| Vec::from_iter((0..rounds).map(|_| ms * (1.0 + 0.002 * random.normal())));
    let samples = samples(&arm(10.0), &arm(10.0 * ratio), &arm(10.0));
    let metrics = vec![Metric { name: "gpuMs".into(), samples, ..Metric::default() }];
    PerfRow { name: "home".into(), case: "home".into(), metrics, metrics_in_run: 4, ..PerfRow::default() }
}

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn gate(dir: &Path, args: &[&str]) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ground-gate"));
    let output = command.args(args).current_dir(dir).env_remove("GITHUB_STEP_SUMMARY").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code().unwrap(), stdout, stderr }
}
