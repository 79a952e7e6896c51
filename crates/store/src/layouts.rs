//! How each user has chosen to read the files of a layout.

use crate::sql::sql;
use crate::{Digest, Result, Store};

impl Store {
    pub async fn choose_reading(&self, user: &str, layout: &str, reading: usize) -> Result<()> {
        let upsert = sql!(
            "INSERT INTO layouts (user_name, layout, reading) VALUES ($1, $2, $3)
             ON CONFLICT (user_name, layout) DO UPDATE SET reading = excluded.reading",
            user,
            Digest::of(layout),
            reading
        );
        self.writer.execute(upsert).await
    }

    pub async fn chosen_reading(&self, user: &str, layout: &str) -> Result<Option<usize>> {
        let query = sql!(
            "SELECT reading FROM layouts WHERE user_name = $1 AND layout = $2",
            user,
            Digest::of(layout)
        );
        Ok(self.readers.value::<u32>(query).await?.map(|reading| reading as usize))
    }
}
