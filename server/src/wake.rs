//! Wakes requests that wait for something to change, such as a held check-in.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::watch;

/// Topics are ids, or the hash of a screen's secret. A wake says only "look again".
#[derive(Default)]
pub struct Wakes(Mutex<HashMap<String, watch::Sender<()>>>);

/// Hears every wake since it was made, so listen first and read the database then.
pub struct Listener<'a> {
    wakes: &'a Wakes,
    topic: String,
    receiver: watch::Receiver<()>,
}

impl Wakes {
    pub fn listen(&self, topic: &str) -> Listener<'_> {
        let receiver = self.0.lock().entry(topic.to_owned()).or_default().subscribe();
        Listener { wakes: self, topic: topic.to_owned(), receiver }
    }

    pub fn wake<'a>(&self, topics: impl IntoIterator<Item = &'a str>) {
        let listeners = self.0.lock();
        topics.into_iter().filter_map(|topic| listeners.get(topic)).for_each(|sender| sender.send_replace(()));
    }
}

impl Listener<'_> {
    pub fn topic(&self) -> &str {
        &self.topic
    }

    pub async fn woken(&mut self) {
        self.receiver.changed().await.expect("a topic lasts as long as its listeners");
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        let mut listeners = self.wakes.0.lock();
        // Swapped out under the lock, so that two listeners that leave together do not each count the other.
        self.receiver = watch::channel(()).1;
        if listeners.get(&self.topic).is_some_and(|sender| sender.receiver_count() == 0) {
            listeners.remove(&self.topic);
        }
    }
}
