//! Takes the currency off an amount, where a column has only one.

use std::borrow::Cow;

use super::numbers;

const SIGNS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿₡₲₵₸₼₾￥＄￡円元";
/// Any three capitals would also take `12 PCS` for money.
const NAMES: &str = "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR \
                     ILS INR ISK JPY KES KRW MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD \
                     RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR kr kr. zł Kč Ft lei Fr. Rs Rs. \
                     Rp RM";

/// The first two currencies that a column's amounts name.
#[derive(Default)]
pub(super) struct Currencies(Vec<String>);

impl Currencies {
    /// The text without its currency, which is noted.
    pub fn take_off<'a>(&mut self, text: Cow<'a, str>) -> Cow<'a, str> {
        let Some(amount) = Amount::read(&text) else {
            return text;
        };
        if self.0.len() < 2 && !self.0.iter().any(|known| known == amount.currency) {
            self.0.push(amount.currency.to_owned());
        }
        amount.number.into()
    }

    /// An `Err` completes a sentence about a cell.
    pub fn at_most_one(&self) -> Result<Option<&str>, String> {
        if let [first, second] = &self.0[..] {
            return Err(format!(
                "is in a column of several currencies, such as {first} and {second}, which a \
                 number would not tell apart. Give each currency its own column."
            ));
        }
        Ok(self.0.first().map(String::as_str))
    }
}

pub(super) struct Amount<'a> {
    currency: &'a str,
    /// As it is spelled, with its sign.
    pub number: String,
}

impl<'a> Amount<'a> {
    /// Whether its currency is a sign, and not just letters.
    pub fn has_sign(&self) -> bool {
        self.currency.contains(|c| SIGNS.contains(c))
    }

    /// Takes `$5`, `-$5`, `$ -5`, `5 €` and `USD 5`.
    pub fn read(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['-', '−']).unwrap_or(text);
        let sign = &text[..text.len() - unsigned.len()];
        let last_digit = unsigned.rfind(|c: char| c.is_ascii_digit())?;
        let (number, after) = unsigned.split_at(last_digit + 1);
        let (currency, number) = if after.is_empty() {
            split_leading(number)?
        } else {
            (after.trim(), number)
        };
        if !is_currency(currency) {
            return None;
        }
        let number = format!("{sign}{}", number.trim());
        numbers::is_number(&number).then_some(Self { currency, number })
    }
}

fn split_leading(text: &str) -> Option<(&str, &str)> {
    let start = text.find(|c: char| c.is_ascii_digit() || c == '-' || c == '−')?;
    let before = text[..start].trim_end();
    // The point of `$.50` is the number's, and that of `Rs.50` is not.
    let currency = if is_currency(before) {
        before
    } else {
        before.strip_suffix(['.', ','])?.trim_end()
    };
    Some((currency, &text[currency.len()..]))
}

/// A sign may follow a country's letters, as in `US$` and `R$`.
fn is_currency(text: &str) -> bool {
    let sign = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_sign = sign.chars().count() == 1 && SIGNS.contains(sign) && text.len() - sign.len() <= 2;
    is_sign || (!text.is_empty() && NAMES.split(' ').any(|name| name == text))
}

/// With or without a currency.
pub(super) fn is_figure(text: &str) -> bool {
    numbers::is_number(text) || Amount::read(text).is_some()
}
