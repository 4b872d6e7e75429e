//! Hardware decoders, and all else for which `ffmpeg-next` has no safe interface.

#![expect(unsafe_code, reason = "FFmpeg's devices are reached only through its C interface")]

use std::{
    fs,
    ptr::{self, NonNull},
    sync::LazyLock,
};

use ffmpeg_next::{
    Codec, Error, Rational, Stream, codec, decoder,
    ffi::{self, AVHWDeviceType},
    frame,
};

/// A way to decode one codec in hardware.
#[derive(Clone, Copy)]
pub struct Accelerator {
    /// What it is reported as.
    pub name: &'static str,
    /// The decoder to open.
    pub codec: Codec,
    /// The device that it works on, unless it finds its own.
    pub device: Option<&'static Device>,
}

/// An open device, which lasts as long as the process.
pub struct Device {
    name: &'static str,
    kind: AVHWDeviceType,
    context: NonNull<ffi::AVBufferRef>,
}

// SAFETY: the context is only ever given further references, which FFmpeg counts atomically.
unsafe impl Send for Device {}
// SAFETY: as above.
unsafe impl Sync for Device {}

/// Drivers are large, so one is loaded only where its device node is.
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let kinds = [
        ("videotoolbox", AVHWDeviceType::AV_HWDEVICE_TYPE_VIDEOTOOLBOX, cfg!(target_os = "macos")),
        ("nvdec", AVHWDeviceType::AV_HWDEVICE_TYPE_CUDA, cfg!(windows) || has_node("/dev", "nvidiactl")),
        ("vaapi", AVHWDeviceType::AV_HWDEVICE_TYPE_VAAPI, has_node("/dev/dri", "renderD")),
    ];
    kinds
        .into_iter()
        .filter(|(.., is_likely)| *is_likely)
        .filter_map(|(name, kind, _)| Device::open(name, kind))
        .collect()
});

/// The ways to try for a codec, best first.
pub fn accelerators(id: codec::Id) -> Vec<Accelerator> {
    // For AV1 the usual decoder is a library that takes no device, and the one that does has the codec's name.
    let own = decoder::find_by_name(id.name()).or_else(|| decoder::find(id));
    let on_device = |device: &'static Device| {
        own.filter(|codec| device.serves(*codec)).map(|codec| Accelerator {
            name: device.name,
            codec,
            device: Some(device),
        })
    };
    let v4l2 = decoder::find_by_name(&format!("{}_v4l2m2m", id.name().trim_end_matches("video")))
        .filter(|_| has_node("/dev", "video"))
        .map(|codec| Accelerator { name: "v4l2m2m", codec, device: None });
    DEVICES.iter().filter_map(on_device).chain(v4l2).collect()
}

impl Device {
    fn open(name: &'static str, kind: AVHWDeviceType) -> Option<Self> {
        let mut context = ptr::null_mut();
        // SAFETY: a null name and null options ask for the default device. On failure the context stays null.
        unsafe { ffi::av_hwdevice_ctx_create(&raw mut context, kind, ptr::null(), ptr::null_mut(), 0) };
        Some(Self { name, kind, context: NonNull::new(context)? })
    }

    fn serves(&self, codec: Codec) -> bool {
        // SAFETY: codecs and their configurations are static, and an index past the last gives null.
        let config = |index| unsafe { ffi::avcodec_get_hw_config(codec.as_ptr(), index).as_ref() };
        (0..).map_while(config).any(|config| config.device_type == self.kind)
    }

    /// Has a decoder that is not yet open use the device for whatever profiles the device supports.
    pub fn attach(&self, decoder: &mut decoder::Decoder) {
        // SAFETY: both are valid, and the decoder frees the new reference when it ends.
        unsafe { (*decoder.as_mut_ptr()).hw_device_ctx = ffi::av_buffer_ref(self.context.as_ptr()) };
    }
}

/// A copy in memory of a frame that lies on a device. `None` if it is in memory already.
pub fn fetch(frame: &frame::Video) -> Result<Option<frame::Video>, Error> {
    // SAFETY: the frame is valid while it is borrowed.
    if unsafe { (*frame.as_ptr()).hw_frames_ctx.is_null() } {
        return Ok(None);
    }
    let mut copy = frame::Video::empty();
    // SAFETY: both frames are valid, and FFmpeg allocates the planes of an empty one.
    let status = unsafe {
        let fetched = ffi::av_hwframe_transfer_data(copy.as_mut_ptr(), frame.as_ptr(), 0);
        fetched.min(ffi::av_frame_copy_props(copy.as_mut_ptr(), frame.as_ptr()))
    };
    if status < 0 { Err(status.into()) } else { Ok(Some(copy)) }
}

/// A track's width and height as stored, and the shape of its pixels by the container or else by the codec.
pub fn geometry(track: &Stream<'_>) -> (i32, i32, Rational) {
    // SAFETY: the track and its parameters are valid while it is borrowed, and are only read.
    let (stream, coded) = unsafe { (&*track.as_ptr(), &*(*track.as_ptr()).codecpar) };
    let shape = if stream.sample_aspect_ratio.num > 0 { stream.sample_aspect_ratio } else { coded.sample_aspect_ratio };
    (coded.width, coded.height, shape.into())
}

fn has_node(folder: &str, prefix: &str) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
}
