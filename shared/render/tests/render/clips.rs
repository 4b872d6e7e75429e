//! The video widget: where its picture lies, what lies over it, and which frame a preview shows.

use placard_program::{LayerContent, Rotation};
use placard_render::{Frame, cpu, export, import, merge_stills, preview};
use placard_scene::{Rect, Size};
use serde_json::{Value, json};

use crate::{inputs::*, scenes::*};

fn folder(size: Size) -> Folder {
    let folder = Folder::new();
    folder.clip("clip", size);
    folder
}

fn video(frame: [i32; 4], config: Value) -> Value {
    widget("video", frame, with(json!({ "mediaId": "clip" }), config))
}

fn whole(config: Value) -> Value {
    scene("black", &[video([0, 0, 300, 200], config)])
}

#[test]
fn a_preview_shows_the_frame_that_is_due() {
    let folder = folder(Size::new(150, 100));
    let (looping, once) = (folder.compose(&whole(json!({}))), folder.compose(&whole(json!({ "loop": false }))));
    for (at, again, last) in [
        (0, RED, RED),
        (999, RED, RED),
        (1000, LIME, LIME),
        (2950, BLUE, BLUE),
        (3000, RED, BLUE),
        (61_500, LIME, BLUE),
    ] {
        assert_near(&shown(&looping, at), (200, 100), again);
        assert_near(&shown(&once, at), (200, 100), last);
    }
    assert_near(&cpu::draw(&preview(&looping, None)), (200, 100), RED);
}

#[test]
fn each_fit_places_the_picture_and_its_poster_alike() {
    let folder = folder(Size::new(100, 100));
    let fitted = |fit| folder.compose(&scene("black", &[video([10, 50, 280, 100], json!({ "fit": fit }))]));
    for (fit, outline, white_until) in
        [("contain", [100.0, 100.0], 125), ("fill", [10.0, 280.0], 80), ("cover", [10.0, 280.0], 80)]
    {
        let composition = fitted(fit);
        for drawn in [shown(&composition, 0), cpu::draw(&Frame::at(&composition, 1500.0))] {
            assert_eq!(ink(&drawn), Rect::new(outline[0], 50.0, outline[1], 100.0), "{fit}");
            assert_near(&drawn, (white_until - 12, 100), WHITE);
            assert_near(&drawn, (white_until + 12, 100), RED);
        }
    }
    // The backdrop is a third of the way in, where a clip that fades in from black has a picture.
    let blurred = shown(&fitted("blur-fill"), 2500);
    assert_eq!(ink(&blurred), Rect::new(10.0, 50.0, 280.0, 100.0));
    assert_near(&blurred, (170, 100), BLUE);
    assert_near(&blurred, (280, 100), [0, 204, 0, 255]);
}

#[test]
fn stills_merge_beneath_and_above_a_video_but_not_with_it() {
    let panel = |frame, fill| widget("shape", frame, json!({ "shape": "rect", "fill": fill }));
    let widgets = [
        panel([0, 0, 20, 200], "yellow"),
        video([30, 20, 240, 160], json!({})),
        panel([150, 0, 50, 200], "rgba(255, 255, 255, 0.5)"),
        panel([220, 0, 20, 200], "black"),
    ];
    let folder = folder(Size::new(150, 100));
    let composition = merge_stills(folder.compose(&scene("black", &widgets)));
    let contents: Vec<_> = composition.layers.iter().map(|layer| &layer.content).collect();
    let place = contents.iter().position(|content| matches!(content, LayerContent::Video(_))).unwrap();
    assert!(place > 0 && place < contents.len() - 1, "{contents:?}");
    let drawn = shown(&composition, 2500);
    for (x, color) in [(10, [255, 255, 0, 255]), (120, BLUE), (170, [128, 128, 255, 255]), (230, BLACK)] {
        assert_near(&drawn, (x, 100), color);
    }
}

#[test]
fn a_video_turns_fades_and_enters_as_one_with_its_backdrop() {
    let enter = json!({ "kind": "fade", "durationMs": 1000, "delayMs": 2000 });
    let placed = with(
        video([70, 60, 160, 80], json!({ "fit": "blur-fill" })),
        json!({ "rotation": 90, "opacity": 0.5, "enter": enter }),
    );
    let folder = folder(Size::new(100, 100));
    let composition = merge_stills(folder.compose(&scene("black", &[placed])));
    assert_eq!(composition.settled_ms(), 3000.0);
    assert!(ink(&shown(&composition, 1000)).is_empty());
    assert_near(&shown(&composition, 2500), (150, 120), [0, 0, 64, 255]);
    let entered = shown(&composition, 3000);
    assert_eq!(ink(&entered), Rect::new(110.0, 20.0, 80.0, 160.0));
    assert_near(&entered, (150, 68), [128, 128, 128, 255]);
    assert_near(&entered, (150, 120), [128, 0, 0, 255]);

    // Its sound plays while it waits to enter.
    let mut asked = Vec::new();
    Frame::at_with(
        &composition,
        (400.0, 0.0),
        |video, elapsed_ms| {
            asked.push((video.duration_ms, elapsed_ms));
            None
        },
        &Default::default(),
    );
    assert_eq!(asked, [(3000, 400.0)]);
}

#[test]
fn text_takes_its_colour_from_the_video_and_not_from_a_black_opening() {
    let folder = Folder::new();
    folder.run("ffmpeg -v error -f lavfi -i color=white:s=150x100:r=10:d=3,fade=in:d=0.5 -pix_fmt yuv420p -f mp4 clip");
    let block = widget("text", [0, 0, 300, 200], json!({ "content": "■", "fontSize": 120 }));
    let drawn = shown(&folder.compose(&scene("black", &[video([0, 0, 300, 200], json!({})), block])), 2000);
    assert_near(&drawn, (150, 100), BLACK);
    assert_near(&drawn, (10, 10), WHITE);
}

#[test]
fn an_exported_video_has_its_poster_and_names_no_path() {
    let folder = folder(Size::new(150, 100));
    folder.run("ffmpeg -v error -i clip -f lavfi -i sine=d=3 -c:v copy -f mp4 loud");
    let widgets = ["clip", "loud"].map(|id| video([0, 0, 300, 200], json!({ "mediaId": id, "muted": false })));
    let mut exported = export(folder.compose(&scene("black", &widgets)));
    assert_near(&cpu::draw(&Frame::at(&import(&exported).unwrap(), 0.0)), (200, 100), RED);
    assert_eq!(exported.videos().iter().map(|video| video.muted).collect::<Vec<_>>(), [true, false]);

    exported.videos_mut()[0].turned = Rotation::Quarter;
    let sent = json!(exported.try_map(|_| Ok::<_, ()>("poster")).unwrap().videos()[0]);
    let file = json!({ "hash": sent["file"]["hash"], "bytes": std::fs::metadata(folder.path("clip")).unwrap().len() });
    assert_eq!(
        sent,
        json!({ "file": file, "poster": "poster", "durationMs": 3000, "muted": true, "loop": true, "turned": 90 })
    );
}

#[test]
fn past_eight_videos_the_others_stand_still() {
    let composed = folder(Size::new(150, 100))
        .compose_at(&scene("black", &vec![video([0, 0, 30, 20], json!({})); 10]), Size::new(300, 200));
    assert_eq!((composed.composition.videos().len(), composed.faults.len()), (8, 2));
    assert!(composed.faults[0].contains("stands still"), "{:?}", composed.faults);
}

#[test]
fn a_local_file_of_the_wrong_kind_names_the_right_widget_and_a_playlist_is_no_video() {
    let folder = folder(Size::new(150, 100));
    folder.write("list.mp4", "ffconcat version 1.0\nfile clip\n");
    let finding = |widget| folder.open(&scene("black", &[widget])).checked.validation.findings.remove(0);
    assert_eq!(
        finding(widget("image", [0, 0, 9, 9], json!({ "mediaId": "clip" }))).hint,
        "Set `widgetType` to \"video\"."
    );
    assert!(finding(video([0, 0, 9, 9], json!({ "mediaId": "list.mp4" }))).message.contains("not a video"));
}
