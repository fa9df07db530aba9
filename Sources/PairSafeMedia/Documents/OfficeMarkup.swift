import CGLib

/// Gathers the words of an office document as GLib parses its XML. A paragraph or a row becomes a line, and cells are
/// parted by tabs. Only the confined process does this.
package final class OfficeMarkup {
    private static let wordy: Set<String> = ["t", "v", "text:p", "text:h"]
    /// Second copies of what is there already, help with pronouncing, and what was struck out.
    private static let silent: Set<String> = ["Fallback", "rPh", "tabs", "text:tracked-changes"]
    private static let cells: Set<String> = ["c", "tc", "table:table-cell"]
    private static let lines: Set<String> = ["p", "text:p", "text:h", "comment"]
    private static let rows: Set<String> = ["row", "tr", "table:table-row"]
    private static let blanks: [String: UInt8] = [
        "tab": 0x09, "text:tab": 0x09, "br": 0x0a, "cr": 0x0a, "text:line-break": 0x0a, "text:s": 0x20,
    ]
    private static let mostBytes: Int = 64 << 20

    package private(set) var text: [UInt8] = []
    /// A spreadsheet keeps each text once, and its cells hold numbers in this table.
    private var strings: [[UInt8]] = []
    private var startOfStringNumber: Int?
    private var depths: (wordy: Int, silent: Int, cells: Int) = (0, 0, 0)

    package init() {}

    /// False if it is not XML.
    package func read(_ xml: [UInt8], isStringTable: Bool) -> Bool {
        var parser = GMarkupParser()
        parser.start_element = { _, name, keys, values, this, _ in
            OfficeMarkup.of(this)?.start(OfficeMarkup.brief(name), keys: keys, values: values)
        }
        parser.end_element = { _, name, this, _ in OfficeMarkup.of(this)?.end(OfficeMarkup.brief(name)) }
        parser.text = { _, start, count, this, _ in
            OfficeMarkup.of(this)?.take(UnsafeRawBufferPointer(start: start, count: Int(count)))
        }
        defer { if isStringTable { text = [] } }
        let characters = xml.dropFirst(xml.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0).map { CChar(bitPattern: $0) }
        return withUnsafePointer(to: parser) { parser in
            let this = Unmanaged.passUnretained(self).toOpaque()
            let context = g_markup_parse_context_new(parser, G_MARKUP_TREAT_CDATA_AS_TEXT, this, nil)
            defer { g_markup_parse_context_free(context) }
            return g_markup_parse_context_parse(context, characters, characters.count, nil) != 0
                && g_markup_parse_context_end_parse(context, nil) != 0
        }
    }

    private static func of(_ pointer: UnsafeMutableRawPointer?) -> OfficeMarkup? {
        pointer.map { Unmanaged<OfficeMarkup>.fromOpaque($0).takeUnretainedValue() }
    }

    /// Microsoft's formats are known without their prefixes, which writers choose freely.
    private static func brief(_ name: UnsafePointer<CChar>?) -> String {
        let whole = name.map { String(cString: $0) } ?? ""
        return whole.hasPrefix("text:") || whole.hasPrefix("table:")
            ? whole : String(whole.split(separator: ":").last ?? "")
    }

    private func start(
        _ name: String, keys: UnsafeMutablePointer<UnsafePointer<CChar>?>?,
        values: UnsafeMutablePointer<UnsafePointer<CChar>?>?
    ) {
        count(name, by: 1)
        if depths.silent == 0, let blank = Self.blanks[name] { text.append(blank) }
        if name == "si" { text = [] }
        guard name == "c", let keys, let values else { return }
        let isString = (0...).prefix { keys[$0] != nil }.contains {
            Self.brief(keys[$0]) == "t" && Self.brief(values[$0]) == "s"
        }
        startOfStringNumber = isString ? text.count : nil
    }

    private func end(_ name: String) {
        count(name, by: -1)
        if name == "si" { strings.append(text) }
        if name == "c", let start = startOfStringNumber.take(), start <= text.count {
            let number = Int(String(decoding: text[start...], as: UTF8.self)) ?? -1
            text[start...] = strings.indices.contains(number) && text.count < Self.mostBytes ? strings[number][...] : []
        }
        guard depths.silent == 0 else { return }
        if Self.cells.contains(name) { finish(with: 0x09) }
        if Self.rows.contains(name) { finish(with: 0x0a) }
        if Self.lines.contains(name) { text.append(depths.cells > 0 ? 0x20 : 0x0a) }
    }

    private func take(_ characters: UnsafeRawBufferPointer) {
        if depths.wordy > 0, depths.silent == 0 { text += characters }
    }

    private func finish(with byte: UInt8) {
        while text.last == 0x20 || (byte == 0x0a && text.last == 0x09) { text.removeLast() }
        text.append(byte)
    }

    private func count(_ name: String, by step: Int) {
        if Self.wordy.contains(name) { depths.wordy += step }
        if Self.silent.contains(name) { depths.silent += step }
        if Self.cells.contains(name) { depths.cells += step }
    }
}
