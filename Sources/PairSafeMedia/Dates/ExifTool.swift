import PairSafe
import PairSafeSandbox

/// ExifTool, which knows where hundreds of formats keep their dates. Its library runs in one confined Perl, since its
/// program needs a tenth of a second to start, and cannot seek in a pipe. Calls block.
final class ExifTool {
    private static let longestReport: Int = 64 << 10
    /// It speaks as `LastingDecoder.answer(about:)` expects. A report is the version, and a line for each tag.
    private static let script: String = #"""
        package Item;
        sub take { read(STDIN, my $bytes, $_[0]) == $_[0] or exit; $bytes }
        sub TIEHANDLE { bless { size => $_[1], at => 0, start => 0, held => '' } }
        sub BINMODE { 1 }
        sub TELL { $_[0]{at} }
        sub SEEK {
            my ($item, $by, $from) = @_;
            my $to = $by + (0, $item->{at}, $item->{size})[$from];
            $to >= 0 and $item->{at} = $to, return 1;
            0
        }
        sub ahead {
            my ($item, $count) = @_;
            my ($inside, $left) = ($item->{at} - $item->{start}, $item->{size} - $item->{at});
            return '' if $left <= 0;
            if ($inside < 0 or $inside >= length $item->{held}) {
                $left = 65536 if $left > 65536;
                print pack 'qq', $item->{at}, $left;
                ($inside, $item->{start}, $item->{held}) = (0, $item->{at}, take($left));
            }
            substr $item->{held}, $inside, $count
        }
        sub READ {
            my ($item, undef, $count, $offset) = @_;
            my $bytes = '';
            while (length(my $part = $item->ahead($count - length $bytes))) {
                $bytes .= $part;
                $item->{at} += length $part;
                last if length $bytes >= $count;
            }
            $_[1] = ($offset ? substr $_[1], 0, $offset : '') . $bytes;
            length $bytes
        }
        sub READLINE {
            my ($item, $line) = (shift, '');
            while (length(my $part = $item->ahead(1))) {
                $line .= $part;
                $item->{at}++;
                last if substr($line, -length $/) eq $/;
            }
            length $line ? $line : undef
        }
        binmode STDIN; binmode STDOUT; $| = 1;
        my $tool = eval { require Image::ExifTool; Image::ExifTool->new };
        while (1) {
            my ($size, $report) = (unpack('q', take(8)), '');
            if ($tool) {
                local *FILE;
                tie *FILE, 'Item', $size;
                my @tags = (@ARGV, 'Error');
                my $found = $size ? $tool->ImageInfo(
                    \*FILE, \@tags, { PrintConv => 0, Duplicates => 1, LargeFileSupport => 1 }) : {};
                $report = "$Image::ExifTool::VERSION\n";
                for my $tag (grep { defined $found->{$_} } @tags) {
                    my $value = substr($found->{$tag}, 0, 64) =~ s/[^ -~]/ /gr;
                    $report .= join("\t", scalar $tool->GetGroup($tag, 0), $tag =~ s/ .*//r, $value) . "\n";
                }
            }
            print pack('qqq', 0, 0, length $report), $report;
        }
        """#

    private let child: LastingDecoder

    init(decoder: ConfinedDecoder) throws {
        guard let perl = try? Program("perl", from: .exiftool) else { throw Self.missing }
        child = LastingDecoder(decoder, running: perl, ["-e", Self.script, "--"] + TagReport.wantedTags)
    }

    func report(on content: any Content) throws -> TagReport {
        let answer = try child.answer(about: content, limit: Self.longestReport)
        guard answer.size > 0 else { throw Self.missing }
        return answer.withBytes { TagReport(String(decoding: $0, as: UTF8.self)) }
    }

    private static var missing: PairSafeError { .missing("ExifTool", from: .exiftool) }
}
