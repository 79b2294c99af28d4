//! The values that requests carry, each checked against its limit as it is read.

use std::collections::BTreeSet;

use billing::terms::text_of;
use billing::{AccountId, Credits, MAX_AMOUNT, is_short_text};
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

use crate::account::caps::EVERYBODY;
use crate::error::{Error, Result};

const MAX_METADATA: usize = 1024;
const ROWS_IN_A_FILE: i64 = 10_000;
const MOST_SPENDERS: usize = 3;
const SHORT_TEXT: &str = "must have at most 200 characters, and no control characters";

/// An account id is taken exactly as it is given, or refused.
pub fn account_id(text: &str) -> Result<AccountId> {
    let problem = if text.is_empty() { "is empty" } else { SHORT_TEXT };
    AccountId::new(text).ok_or_else(|| Error::Invalid(format!("the account id {problem}")))
}

/// An idempotency key, or the id of an object.
pub fn name(what: &str, text: String) -> Result<String> {
    if text.is_empty() {
        return Err(Error::Invalid(format!("{what} is empty")));
    }
    if is_short_text(&text) { Ok(text) } else { Err(Error::Invalid(format!("{what} {SHORT_TEXT}"))) }
}

/// The body of a route that takes none. Reading it refuses a field that the caller hoped would count.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// A whole number of credits.
#[derive(Clone, Copy, ToSchema)]
#[schema(value_type = i64)]
pub struct Amount(pub i64);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Some languages write 5 as 5.0.
        let whole = text_of(&serde_json::Number::deserialize(deserializer)?.into()).parse().ok();
        whole
            .filter(|whole| (0..=MAX_AMOUNT).contains(whole))
            .map(Self)
            .ok_or_else(|| de::Error::custom("must be a whole number from 0 to 10^12"))
    }
}

impl Amount {
    pub fn credits(self) -> Credits {
        Credits(self.0)
    }

    pub fn within(self, field: &str, range: std::ops::RangeInclusive<i64>) -> Result<i64> {
        if range.contains(&self.0) {
            Ok(self.0)
        } else {
            Err(Error::Invalid(format!("`{field}` must be from {} to {}", range.start(), range.end())))
        }
    }
}

/// At most 200 characters, and no control characters.
#[derive(Clone, ToSchema)]
#[schema(value_type = String)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Some(String::deserialize(deserializer)?)
            .filter(|text| is_short_text(text))
            .map(Self)
            .ok_or_else(|| de::Error::custom(SHORT_TEXT))
    }
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `None` if it is blank, as a form sends it.
    pub fn filled(&self) -> Option<&str> {
        Some(self.0.trim()).filter(|text| !text.is_empty())
    }

    pub fn ip_address(&self) -> Result<Option<String>> {
        let invalid = |_| Error::Invalid("`customer_ip_address` is not an IPv4 or IPv6 address".into());
        self.filled().map(|text| text.parse::<std::net::IpAddr>().map(|_| text.into()).map_err(invalid)).transpose()
    }

    /// `None` if it is blank, as a form sends it. The provider makes the strict check.
    pub fn email(&self) -> Result<Option<String>> {
        match self.0.trim() {
            "" => Ok(None),
            email if email.contains('@') && !email.contains(char::is_whitespace) => Ok(Some(email.into())),
            _ => Err(Error::Invalid("`email` is not an e-mail address".into())),
        }
    }
}

/// From 1 to 200 characters, and no control characters.
#[derive(ToSchema)]
#[schema(value_type = String)]
pub struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        name("the id", String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

impl Id {
    pub fn account(&self) -> Result<AccountId> {
        account_id(&self.0)
    }

    /// For one that was copied from a provider's dashboard, perhaps with a space.
    pub fn trimmed(&self, field: &str) -> Result<String> {
        name(&format!("`{field}`"), self.0.trim().to_owned())
    }
}

/// The name of a balance: a letter and then up to 23 letters, digits or `_`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = String)]
pub struct BalanceName(pub billing::BalanceName);

impl BalanceName {
    pub fn read(text: &str) -> Result<Self, String> {
        let problem = || format!("\"{text}\" is not the name of a balance, which is {}", billing::BalanceName::FORM);
        billing::BalanceName::new(text).map(Self).ok_or_else(problem)
    }
}

impl<'de> Deserialize<'de> for BalanceName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OneBalance {
    /// `credits` if left out.
    #[param(value_type = Option<String>)]
    pub balance: Option<BalanceName>,
}

/// Up to 3 of the app's own ids for those who spend, such as a member and an API key.
#[derive(Default, ToSchema)]
#[schema(value_type = Vec<Id>)]
pub struct Spenders(pub Vec<String>);

impl<'de> Deserialize<'de> for Spenders {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Vec::<Id>::deserialize(deserializer)?;
        if given.len() > MOST_SPENDERS {
            return Err(de::Error::custom("must be at most 3 ids"));
        }
        let ids: BTreeSet<String> = given.into_iter().map(|id| id.0).collect();
        if ids.contains(EVERYBODY) {
            return Err(de::Error::custom("`*` stands for the whole account, whose cap counts without being named"));
        }
        Ok(Self(ids.into_iter().collect()))
    }
}

/// Any JSON object of at most 1 KiB.
#[derive(ToSchema)]
#[schema(value_type = HashMap<String, Value>)]
pub struct Metadata(pub String);

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut object = Value::Object(Map::deserialize(deserializer)?);
        object.sort_all_objects();
        Some(object.to_string())
            .filter(|text| text.len() <= MAX_METADATA)
            .map(Self)
            .ok_or_else(|| de::Error::custom("must be at most 1 KiB"))
    }
}

/// An absolute http or https URL of at most 2,000 bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = "uri")]
pub struct Url(pub String);

impl<'de> Deserialize<'de> for Url {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let url = String::deserialize(deserializer)?.trim().to_owned();
        let rest = url.strip_prefix("https://").or(url.strip_prefix("http://")).unwrap_or_default();
        let usable = rest.starts_with(|c: char| !"/?#".contains(c))
            && !rest.chars().any(|c| c.is_whitespace() || c.is_control());
        if usable && url.len() <= 2000 {
            Ok(Self(url))
        } else {
            Err(de::Error::custom("must be an absolute http or https URL of at most 2,000 bytes"))
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 50 if left out.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

impl Paging {
    pub fn limit(&self) -> Result<i64> {
        Amount(self.limit.unwrap_or(50)).within("limit", 1..=200)
    }

    /// A file is wanted whole, so it has a far larger page unless the request gives one.
    pub fn limit_of_a_file(&self) -> Result<i64> {
        self.limit.map_or(Ok(ROWS_IN_A_FILE), |_| self.limit())
    }

    pub fn cursor<T>(&self, read: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let read =
            |cursor| read(cursor).ok_or_else(|| Error::Invalid("`cursor` is not one that this list has given".into()));
        self.cursor.as_deref().map(read).transpose()
    }
}

/// The id of an alert or a reconciliation.
pub fn serial(text: &str) -> Option<i64> {
    text.parse::<u32>().ok().map(i64::from)
}
