//! Files that are nothing playable, and those that would lead a decoder to other files.

use std::{io::ErrorKind, net::TcpListener};

use placard_media::intake::FailureKind;

use super::{CLIP, Desk};

#[test]
fn a_playlist_dressed_as_a_video_reads_nothing() {
    let desk = Desk::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    desk.run(&format!("{CLIP} secret.ts"));
    let list = |target: &str| format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n");
    let concat = "ffconcat version 1.0\nfile secret.ts\n";
    for content in [list("secret.ts"), list(&format!("http://{}/a.ts", listener.local_addr().unwrap())), concat.into()]
    {
        for name in ["clip.mp4", "clip.m3u8"] {
            desk.write(name, &content);
            desk.assert_fails(name, FailureKind::UnknownFormat, "export it as");
        }
        // FFmpeg's own detection skips a leading tag, which here makes the file pass for an MP3.
        desk.write("tagged.m3u8", [b"ID3\x03\0\0\0\0\0\x01\0", content.as_bytes()].concat());
        desk.assert_fails("tagged.m3u8", FailureKind::Damaged, "damaged");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn other_files_are_refused_with_what_to_do() {
    let desk = Desk::new();
    for (content, words) in [
        ("", "empty"),
        ("true or false", "export it as"),
        ("<!DOCTYPE html><html><!-- gone --></html>", "export it as"),
        ("RIFF\x04\0\0\0CDDA", "export it as"),
    ] {
        desk.write("photo.jpg", content);
        desk.assert_fails("photo.jpg", FailureKind::UnknownFormat, words);
    }
}

#[test]
fn a_video_whose_frames_are_lost_is_damaged() {
    let desk = Desk::new();
    desk.run(&format!("{CLIP} -pix_fmt yuv420p -movflags +faststart clip.mp4"));
    let mut file = desk.read("clip.mp4");
    let data = file.windows(4).position(|kind| kind == b"mdat").unwrap() + 4;
    file[data..].fill(0);
    desk.write("clip.mp4", file);
    desk.assert_fails("clip.mp4", FailureKind::Damaged, "the video is damaged");
}

#[test]
fn a_file_that_is_gone_is_the_server_s_fault() {
    Desk::new().assert_fails("gone.mp4", FailureKind::Server, "try again");
}
