import PairSafeMedia
import Testing

@testable import PairSafeCommand

@Suite struct ViewerInputTests {
    @Test func sequencesSurviveBeingCutAnywhere() {
        let scalars = Array("\u{1b}[Oq\u{1b}_Gi=31;OK\u{1b}\\\u{1b}[6~\u{1b}OA\u{1b}[I".unicodeScalars)
        let expected: [ViewerInput] = [
            .focus(false), .key(.character("q")), .report("_Gi=31;OK\u{1b}\\"), .key(.pageDown), .key(.up),
            .focus(true),
        ]
        for cut in scalars.indices {
            var (typed, inputs) = (ArraySlice<Unicode.Scalar>(), [ViewerInput]())
            for part in [scalars[..<cut], scalars[cut...]] {
                typed += part
                while let input = ViewerInput.take(from: &typed, isRestExpected: true) { inputs.append(input) }
            }
            #expect(inputs == expected)
        }
    }

    @Test func aMultiplexerIsNotTakenForTheTerminalAroundIt() throws {
        let graphics = try Graphics(.auto) { ["TERM": "tmux-256color", "LC_TERMINAL": "iTerm2"][$0] }
        #expect(graphics.painter(measuredCell: nil).method == .blocks(.indexed))
        #expect(!graphics.questions.contains("_G"))
    }

    @Test func aMultiplexerGetsNoPictureThatItWouldTakeForATitle() {
        #expect(throws: (any Error).self) { try Graphics(.kitty) { ["TERM": "screen"][$0] } }
        #expect(throws: Never.self) { try Graphics(.kitty) { ["TERM": "xterm-kitty", "TMUX": "inherited"][$0] } }
    }

    @Test func anAbsurdCellSizeIsIgnored() throws {
        var graphics = try Graphics(.auto) { _ in nil }
        for report in ["[6;0;0t", "[6;65535;65535t", "[6;99999999999999999999;1t"] {
            graphics.note(report)
            #expect(graphics.painter(measuredCell: Extent(0, 0)).cell == Extent(10, 20))
        }
    }
}
