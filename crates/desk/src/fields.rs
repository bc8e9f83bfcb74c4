//! What a browser sent: a query string, a form, or a form with a file.

use std::collections::{BTreeMap, HashMap};

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use fluentcms_core::{Code, Fault};

use crate::failure::Failure;

/// Where a name comes twice, the last stands. A pressed button therefore overrides a hidden input before it.
#[derive(Clone, Default)]
pub struct Fields(HashMap<String, String>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        url::form_urlencoded::parse(encoded)
            .map(|(name, value)| (name.into_owned(), value.into_owned()))
            .collect()
    }

    /// Empty if it is absent.
    pub fn raw(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// Trimmed, and absent if it is blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.raw(name).trim()).filter(|text| !text.is_empty())
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.get(name)?
            .parse::<u32>()
            .ok()
            .map(|number| number as usize)
    }

    /// Those whose names start so and that are not blank, by the rest of their names.
    pub fn under(&self, prefix: &str) -> BTreeMap<&str, &str> {
        self.0
            .keys()
            .filter_map(|name| Some((name.strip_prefix(prefix)?, self.get(name)?)))
            .collect()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl<Name: Into<String>> FromIterator<(Name, String)> for Fields {
    /// Browsers send every line break as CRLF.
    fn from_iter<T: IntoIterator<Item = (Name, String)>>(pairs: T) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value.replace("\r\n", "\n")))
                .collect(),
        )
    }
}

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        Ok(Self::parse(
            &Bytes::from_request(request, state)
                .await
                .map_err(|rejection| unreadable(rejection.status()))?,
        ))
    }
}

pub struct Upload {
    pub fields: Fields,
    /// Its name and bytes.
    pub file: Option<(String, Bytes)>,
}

impl<S: Send + Sync> FromRequest<S> for Upload {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let mut parts = Multipart::from_request(request, state)
            .await
            .map_err(|rejection| unreadable(rejection.status()))?;
        let (mut pairs, mut file) = (Vec::new(), None);
        while let Some(part) = parts
            .next_field()
            .await
            .map_err(|error| unreadable(error.status()))?
        {
            let (name, file_name) = (
                part.name().unwrap_or_default().to_owned(),
                part.file_name().map(str::to_owned),
            );
            let bytes = part
                .bytes()
                .await
                .map_err(|error| unreadable(error.status()))?;
            match file_name {
                Some(file_name) => file = (!file_name.is_empty()).then_some((file_name, bytes)),
                None => pairs.push((name, String::from_utf8_lossy(&bytes).into_owned())),
            }
        }
        Ok(Self {
            fields: pairs.into_iter().collect(),
            file,
        })
    }
}

fn unreadable(status: StatusCode) -> Fault {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => Fault::of(
            Code::RequestTooLarge,
            "A form may hold 8 MB, a media file 50 MB and an import 200 MB. Go back, and send less.",
        ),
        _ => Fault::of(
            Code::RequestIncomplete,
            "The form did not arrive whole. Go back, and send it again.",
        ),
    }
}
