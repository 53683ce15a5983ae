//! A buffer's density, beside a picture from another renderer.

use ground_gate_reports::Verdict;

use super::builds;

/// The top left quarter has three parts of the light, and the top right one.
const PAGE: &str = r##"<body style="margin: 0"><canvas width=32 height=32></canvas><script>
  const context = document.querySelector("canvas").getContext("2d");
  context.fillRect(0, 0, 32, 32);
  for (const [colour, x] of [["#fff", 0], ["#f00", 16]]) {
    context.fillStyle = colour;
    context.fillRect(x, 0, 16, 16);
  }
</script>"##;

#[test]
fn each_format_is_read_each_bound_can_fail_and_a_useless_reference_is_incomplete() {
    use Verdict::{Fail, Incomplete, Pass};
    let exact = "min_parity = 0.999";
    let checks = [
        ("text.ppm", exact, Pass, ""),
        ("binary.ppm", exact, Pass, ""),
        ("larger.png", exact, Pass, ""),
        ("floats.exr", exact, Pass, ""),
        ("counts.pgm", "linear = true, min_parity = 0.999", Pass, ""),
        ("counts.pgm", exact, Fail, "parity 0.8"),
        ("text.ppm", "channels = 'g', min_parity = 0.8", Fail, "parity 0.75 is below"),
        ("fuller.pgm", "linear = true, max_starved = 0.3", Fail, "starved 0.33"),
        ("fuller.pgm", "linear = true, max_missing = 0.1", Fail, "missing 0.2 is past"),
        ("absent.png", exact, Incomplete, "absent.png is of no use"),
        ("short.ppm", exact, Incomplete, "of no use"),
        ("black.pgm", exact, Incomplete, "it is black"),
        ("wide.pgm", exact, Incomplete, "it is 4x1, and canvas is 32x32"),
    ];
    let mut config =
        "version = 1\nsoftware.allow = true\n[[scenario]]\nname = 'a'\nviewports = ['32x32']\n".to_string();
    for (at, (file, bounds, ..)) in checks.iter().enumerate() {
        config += &format!("[[check]]\nname = '{at}'\ncase = 'a'\n");
        config += &format!("oracle = {{ buffer = 'canvas', reference = '{file}', {bounds} }}\n");
    }
    let sandbox = builds(PAGE, &config);
    let colour = |x: usize, y: usize| [[[255_u8; 3], [255, 0, 0]], [[0; 3]; 2]][y][x];
    let pixels = |side: usize| {
        Vec::from_iter((0..side * side).flat_map(|at| colour(at % side * 2 / side, at / side * 2 / side)))
    };
    sandbox
        .write("text.ppm", "P3\r\n# A comment\r\n2 2 15\r\n15 15 15  15 0 0\r\n0 0 0  0 0 0\r\n")
        .write("binary.ppm", [b"P6 2 2 255\n", &pixels(2)[..]].concat())
        .write("short.ppm", "P6 2 2 255\nabc")
        .write("counts.pgm", "P2 2 2 3\n3 1 0 0\n")
        .write("fuller.pgm", "P2 2 2 3\n3 1 1 0\n")
        .write("black.pgm", "P2 1 1 3\n0\n")
        .write("wide.pgm", "P2 4 1 3\n3 1 1 0\n");
    let mut png = png::Encoder::new(std::fs::File::create(sandbox.dir().join("larger.png")).unwrap(), 50, 50);
    png.set_color(png::ColorType::Rgb);
    png.write_header().unwrap().write_image_data(&pixels(50)).unwrap();
    let floats = |x, y| colour(x, y).map(|level| f32::from(level) * 7.0).into();
    exr::prelude::write_rgb_file::<f32, f32, f32>(sandbox.dir().join("floats.exr"), 2, 2, floats).unwrap();

    let run = sandbox.run_dists(&[]);
    for (row, (file, _, verdict, words)) in run.exits(1).report().checks.iter().zip(checks) {
        assert!(row.verdict == Some(verdict) && format!("{row:?}").contains(words), "{file}: {row:#?}");
    }
    assert!(run.out.join(run.check("0").sheet.unwrap()).is_file());
}
