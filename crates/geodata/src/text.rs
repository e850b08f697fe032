use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A text file as people save it: UTF-8 or UTF-16, with or without a mark, or a Windows code page.
/// Line ends become `\n`.
pub fn decode_text(bytes: &[u8]) -> String {
    let encoding = match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => guess_encoding(bytes),
    };
    let (text, _, _) = encoding.decode(bytes);
    // Old editors end a file with Ctrl-Z, and joining files can leave a second mark.
    text.trim_matches(['\u{feff}', '\u{1a}', '\0']).replace("\r\n", "\n").replace('\r', "\n")
}

/// The likeliest encoding of text that does not name its own.
pub(crate) fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_page_is_recognised() {
        for (text, encoding) in [
            ("id,lat,lon\n熊本県益城町の太陽光発電所,32.8,130.8", encoding_rs::SHIFT_JIS),
            ("id,lat,lon\nMüller,48°,11°", encoding_rs::WINDOWS_1252),
            ("id,lat,lon\nDvořák Přemysl Řehoř,50,15", encoding_rs::WINDOWS_1250),
        ] {
            assert_eq!(decode_text(&encoding.encode(text).0), text);
        }
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let little: Vec<u8> = "café\r\n1".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}café\n1".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["\u{feff}café\r1".as_bytes(), b"caf\xe9\n1\x1a", &little, &big] {
            assert_eq!(decode_text(bytes), "café\n1");
        }
    }
}
