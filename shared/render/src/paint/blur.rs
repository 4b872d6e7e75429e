//! A Gaussian blur, approximated by three box blurs as browsers do it.

use placard_scene::Size;

/// Blurs interleaved 8-bit channels in place. Beyond the edges, the edge pixels repeat.
pub(super) fn blur<const N: usize>(pixels: &mut [[u8; N]], size: Size, sigma: f32) {
    let (width, height) = (size.width as usize, size.height as usize);
    // Three boxes of radius r have a variance of r(r + 1); mixing two radii reaches the values between.
    let third = |pass: usize| ((sigma * sigma + 0.25).sqrt() - 0.5 + (pass as f32 + 0.5) / 3.0) as usize;
    let mut other = pixels.to_vec();
    for (width, height) in [(width, height), (height, width)] {
        blur_columns(pixels.as_flattened(), other.as_flattened_mut(), width * N, third(0));
        blur_columns(other.as_flattened(), pixels.as_flattened_mut(), width * N, third(1));
        blur_columns(pixels.as_flattened(), other.as_flattened_mut(), width * N, third(2));
        // Columns blur a whole row at a time, which is vectorised; so rows are blurred as the columns of the transpose.
        for top in (0..height).step_by(32) {
            for x in 0..width {
                (top..height.min(top + 32)).for_each(|y| pixels[x * height + y] = other[y * width + x]);
            }
        }
    }
}

fn blur_columns(source: &[u8], target: &mut [u8], stride: usize, radius: usize) {
    let (last, radius) = ((source.len() / stride) as isize - 1, radius as isize);
    let row = |y: isize| &source[y.clamp(0, last) as usize * stride..][..stride];
    let mut sums = vec![0_i32; stride];
    for y in -radius..=radius {
        sums.iter_mut().zip(row(y)).for_each(|(sum, value)| *sum += i32::from(*value));
    }
    let share = 1.0 / (2 * radius + 1) as f32;
    for (y, target) in (0..).zip(target.chunks_exact_mut(stride)) {
        for (((value, sum), entering), leaving) in
            target.iter_mut().zip(&mut sums).zip(row(y + radius + 1)).zip(row(y - radius))
        {
            *value = (*sum as f32 * share + 0.5) as u8;
            *sum += i32::from(*entering) - i32::from(*leaving);
        }
    }
}
