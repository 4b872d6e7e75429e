//! A file is known only once it has been converted, and by then its item or its font family may be in use. If whoever
//! brought it could not make that change alone, it waits for a review.

use serde_json::json;

use super::{Item, files::FileId, lookup::font_key};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::ReviewId,
    operation::{
        Context, Object, Sponsor, Verdict,
        proposal::{self, Proposal},
    },
};

/// Notes who is bringing a file.
pub fn sponsor(cx: &Context, file: &FileId) -> Result<()> {
    file.write(cx.tx, "sponsor = $3", &[&Json(Sponsor::of(cx))])
}

/// Whether a converted file, perhaps a font of this family, may be put in use.
pub fn verdict(tx: Tx, file: &FileId, family: Option<&str>) -> Result<Verdict> {
    let Some(sponsor) = file.read::<(Option<Sponsor>,)>(tx, "sponsor")?.and_then(|(sponsor,)| sponsor) else {
        return Ok(Verdict::Proceed);
    };
    let (known, key) = (super::names(tx, &file.media_id)?, family.map(font_key));
    // An approver saw what the item reaches, but not what a family that is new to it does.
    let names: Vec<_> = if sponsor.is_approved {
        key.into_iter().filter(|key| !known.contains(key)).collect()
    } else {
        known.into_iter().chain(key).collect()
    };
    if names.is_empty() { Ok(Verdict::Proceed) } else { sponsor.verdict(tx, &names) }
}

/// Opens a review for each file of an item that waits for one. One that there is no room for fails.
pub fn propose(tx: Tx, item: &Item, now: Time) -> Result<()> {
    let sql = "SELECT file_version, font_family, sponsor FROM media_files
               WHERE organization_id = $org AND media_id = $1 AND state = 'awaiting_review' AND review_id IS NULL";
    for (file_version, family, Sponsor { author, .. }) in tx.all::<(u32, Option<String>, _)>(sql, &[&item.id])? {
        let (file, name) = (FileId { media_id: item.id.clone(), file_version }, &item.name);
        if let Err(refusal) = proposal::make_room(tx, &author.credential_id, now) {
            file.conclude(tx, Err(refusal.message))?;
            return super::announce(tx, &item.id, now).map(drop);
        }
        let summary = match &family {
            Some(family) => format!("Use the font file \"{name}\" for the family \"{family}\", wherever that is used."),
            None => format!("Put the new file of \"{name}\" in use."),
        };
        let names = [super::names(tx, &item.id)?, family.iter().map(|family| font_key(family)).collect()].concat();
        let object = Object { kind: "media", id: Some(item.id.to_string()), name: name.clone() };
        let input = json!({ "mediaId": item.id, "fileVersion": file_version });
        let (operation, original) = ("restore_media_file", file.original(tx)?);
        let proposal = Proposal { author: &author, operation, input: &input, file: original, note: None };
        file.write(tx, "review_id = $3", &[&proposal.submit_later(tx, summary, object, &names, now)?])?;
    }
    Ok(())
}

/// Fails the file that waited for a review which has ended in another way than approval.
pub fn decline(tx: Tx, review: &ReviewId, now: Time) -> Result<()> {
    let sql = "SELECT media_id, file_version FROM media_files
               WHERE organization_id = $org AND review_id = $1 AND state = 'awaiting_review'";
    let Some(file) = tx.find::<FileId>(sql, &[review])? else { return Ok(()) };
    file.conclude(tx, Err("its review ended without approval".into()))?;
    // It never played, so no program changes.
    super::announce(tx, &file.media_id, now).map(drop)
}
