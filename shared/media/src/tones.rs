//! HDR and wide-gamut colours as BT.709: one by one, or in a table for FFmpeg to look pixels up in.
//!
//! FFmpeg's own `zscale` and `tonemap` take more than twice as long, and oversaturate HLG, which phones record.

use std::fmt::Write;

/// Points along each side of the table.
const POINTS: usize = 65;
/// The brightness of white paper in HDR, in nits (ITU-R BT.2408). Light is measured in these below.
const WHITE: f32 = 203.0;
/// The brightness that HDR is commonly graded to. What is brighter becomes white.
const PEAK: f32 = 1000.0 / WHITE;
/// Light up to here stays as it is, so that faces and brand colours do. Only highlights are compressed.
const KNEE: f32 = 0.5;
const GAMMA: f32 = 2.4;

/// How a signal stands for light.
#[derive(Clone, Copy, PartialEq)]
pub enum Curve {
    Ordinary,
    Pq,
    Hlg,
}

/// The primaries. Those of standard definition are too close to BT.709's to matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Gamut {
    Bt709,
    DisplayP3,
    Bt2020,
}

/// The table as a `.cube` file, from and to R'G'B'.
pub fn cube(curve: Curve, gamut: Gamut) -> String {
    let levels: Vec<_> = (0..POINTS).map(|n| curve.light(n as f32 / (POINTS - 1) as f32)).collect();
    let mut file = format!("LUT_3D_SIZE {POINTS}\n");
    for n in 0..POINTS.pow(3) {
        let light = [n, n / POINTS, n / POINTS / POINTS].map(|index| levels[index % POINTS]);
        let [r, g, b] = shown(curve, gamut, light);
        writeln!(file, "{r:.4} {g:.4} {b:.4}").expect("a string takes every write");
    }
    file
}

/// The R'G'B' of BT.709 for the light that [`Curve::light`] gives.
pub fn shown(curve: Curve, gamut: Gamut, mut light: [f32; 3]) -> [f32; 3] {
    if curve == Curve::Hlg {
        // HLG records the scene's light, which a screen shows with more contrast (ITU-R BT.2100).
        let gain = PEAK * dot([0.2627, 0.678, 0.0593], light).powf(0.2);
        light = light.map(|channel| channel * gain);
    }
    let light = gamut.to_bt709().map(|row| dot(row, light).max(0.0));
    // All channels are dimmed alike, which keeps the hue.
    let gain = if curve == Curve::Ordinary { 1.0 } else { dimming(light.into_iter().fold(0.0, f32::max)) };
    light.map(|channel| (channel * gain).min(1.0).powf(GAMMA.recip()))
}

/// The factor that bends light above the knee smoothly, so that the peak comes to 1 (an extended Reinhard curve).
fn dimming(light: f32) -> f32 {
    if light <= KNEE {
        return 1.0;
    }
    let over = light.min(PEAK) - KNEE;
    let bend = (1.0 - KNEE).recip() - (PEAK - KNEE).recip();
    (KNEE + over / (1.0 + bend * over)) / light
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Curve {
    /// For HLG it is the scene's light, from 0 to 1.
    pub fn light(self, signal: f32) -> f32 {
        match self {
            Self::Ordinary => signal.powf(GAMMA),
            Self::Pq => {
                let power = signal.powf(1.0 / 78.843_75);
                ((power - 0.835_937_5).max(0.0) / (18.851_563 - 18.687_5 * power)).powf(6.277_395) * 10_000.0 / WHITE
            }
            Self::Hlg if signal <= 0.5 => signal * signal / 3.0,
            Self::Hlg => (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
        }
    }
}

impl Gamut {
    fn to_bt709(self) -> [[f32; 3]; 3] {
        match self {
            Self::Bt709 => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            Self::DisplayP3 => [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0982]],
            Self::Bt2020 => [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1188]],
        }
    }
}
