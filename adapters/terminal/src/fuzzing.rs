//! The fuzz targets of this crate. Each panics when a promise is broken.

use handover_display_core::Position;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::screen::{Emulator, unfinished_tail};
use crate::viewer::detach_key::typed_before;
use crate::wire::{self, Answer, Call, Description, Event, Frame, Order, Request, Size, Started};

/// Frames take exactly their own bytes, and each message that is understood is sent on without loss.
pub async fn protocol(mut stream: &[u8]) {
    loop {
        let before = stream;
        let Ok(frame) = Frame::read(&mut stream).await else { return };
        let (Frame::Json(body) | Frame::Bytes(body)) = &frame;
        assert_eq!(before[1..before.len() - stream.len()], wire::bytes(body)[1..]);
        reads_back::<Call<Request>>(&frame).await;
        reads_back::<Answer<Description>>(&frame).await;
        reads_back::<Answer<Position>>(&frame).await;
        reads_back::<Answer<Started>>(&frame).await;
        reads_back::<Event>(&frame).await;
        reads_back::<Order>(&frame).await;
    }
}

async fn reads_back<T: Serialize + DeserializeOwned>(frame: &Frame) {
    let Ok(sent) = frame.message::<T>().map(|message| wire::message(&message)) else { return };
    let again = Frame::read(&mut sent.as_slice()).await.and_then(|frame| frame.message::<T>());
    assert_eq!(again.map(|message| wire::message(&message)).ok(), Some(sent));
}

/// The key that detaches takes nothing else with it, and no paste holds it.
pub fn keys(typed: &[u8]) {
    if let Some(before) = typed_before(typed) {
        assert_eq!(typed.strip_prefix(before).and_then(typed_before), Some([].as_slice()));
    }
    assert_eq!(typed_before(&[b"\x1b[200~", typed, b"\x1b[201~"].concat()), None);
}

/// A screen is the same however its output is cut into reads, its text holds no escape, and a reset mends it.
///
/// The first three bytes give its rows, its columns and the length of a read.
pub fn screen(input: &[u8]) {
    let Some(([rows, columns, step], output)) = input.split_first_chunk() else { return };
    let size = Size { rows: u16::from(rows % 32), columns: u16::from(columns % 64) }.usable();
    // A longer sequence is let through unfinished.
    let output = &output[..output.len().min(4000)];
    let (mut whole, answers) = drawn(size, output, usize::MAX);
    let (mut cut, answers_when_cut) = drawn(size, output, usize::from(*step) + 1);
    assert_eq!((whole.snapshot(), answers), (cut.snapshot(), answers_when_cut));

    whole.resize(Size { rows: size.columns, columns: size.rows });
    for text in [whole.text(Some(usize::MAX), false), whole.rows(usize::MAX), whole.title().to_owned()] {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
    whole.draw(b"\x18\x1bcok");
    assert_eq!(whole.text(None, false), "ok");
}

/// As a holder draws what it reads. It also returns the answers to queries.
fn drawn(size: Size, output: &[u8], step: usize) -> (Emulator, String) {
    let (mut screen, mut pending, mut answers) = (Emulator::new(""), Vec::new(), String::new());
    screen.resize(size);
    for read in output.chunks(step) {
        pending.extend_from_slice(read);
        let whole = pending.len() - unfinished_tail(&pending);
        answers += &screen.draw(pending.drain(..whole).as_slice());
    }
    (screen, answers)
}
