//! A wall's geometry: from an installer's measurements to each screen's part of the picture.

use std::collections::HashSet;

use placard_program::Crop;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    id::DisplayId,
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Grid {
    pub columns: u32,
    pub rows: u32,
    pub bezel: Option<Bezel>,
}

/// One screen's picture and the gaps between pictures, in millimetres, as the screens hang.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bezel {
    /// The width of one screen's picture, without its frame.
    #[schemars(range(min = 10, max = 100_000))]
    picture_width_mm: f64,
    /// Its height.
    #[schemars(range(min = 10, max = 100_000))]
    picture_height_mm: f64,
    /// From the edge of one picture to that of the next: both frames, and any air between them.
    #[schemars(range(min = 0))]
    gap_mm: f64,
    /// The same from one row to the next, if it differs.
    #[schemars(range(min = 0))]
    row_gap_mm: Option<f64>,
}

/// A display, and where it hangs as a viewer sees the wall.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// The display.
    pub display_id: DisplayId,
    /// From the left. The first is 1.
    #[schemars(range(min = 1))]
    pub column: u32,
    /// From the top. The first is 1.
    #[schemars(range(min = 1))]
    pub row: u32,
}

impl Grid {
    /// The gaps between columns and between rows, in pictures' widths and heights.
    fn gaps(&self) -> (f64, f64) {
        self.bezel.map_or((0.0, 0.0), |Bezel { picture_width_mm, picture_height_mm, gap_mm, row_gap_mm }| {
            (gap_mm / picture_width_mm, row_gap_mm.unwrap_or(gap_mm) / picture_height_mm)
        })
    }

    pub fn crop(&self, place: &Place) -> Crop {
        let along = |count: u32, number: u32, gap: f64| {
            let whole = f64::from(count) + f64::from(count - 1) * gap;
            (f64::from(number - 1) * (1.0 + gap) / whole, 1.0 / whole)
        };
        let (across, down) = self.gaps();
        let ((x, w), (y, h)) = (along(self.columns, place.column, across), along(self.rows, place.row, down));
        Crop { x, y, w, h }
    }

    pub fn check(&self, places: &[Place]) -> Result<()> {
        let (across, down) = self.gaps();
        if across.max(down) > 1.0 {
            let hint = "Give the picture's size and the gap in millimetres, not in inches or centimetres.";
            return Err(Error::invalid("bezel", "The gap is larger than a screen's picture.", hint));
        }
        let (Self { columns, rows, .. }, mut spots, mut displays) = (self, HashSet::new(), HashSet::new());
        for (index, Place { display_id, column, row }) in places.iter().enumerate() {
            let message = if column > columns || row > rows {
                format!("Column {column}, row {row} lies outside a wall of {columns} by {rows}.")
            } else if !spots.insert((column, row)) {
                format!("Two displays are in column {column}, row {row}.")
            } else if !displays.insert(display_id) {
                format!("The display {display_id} is in two places.")
            } else {
                continue;
            };
            let hint = "Give `places`, with a place of its own for each display. Columns and rows count from 1.";
            return Err(Error::invalid(&format!("places/{index}"), message, hint));
        }
        Ok(())
    }
}
