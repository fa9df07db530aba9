import CDesktop
import PairSafeWire

/// Prints each recovery card on a page of its own, since each goes to another person.
enum CardPrinter {
    static func print(_ cards: [Form.Figure], over window: Object) {
        let operation = Object(gtk_print_operation_new())
        defer { g_object_unref(operation.raw) }
        operation.set("n-pages", cards.count)
        operation.set("job-name", "pairsafe")
        operation.set("allow-async", true)
        gtk_print_operation_set_unit(operation.c(), GTK_UNIT_POINTS)
        operation.handle("draw-page") { arguments in
            draw(cards[Int(g_value_get_int(arguments + 1))], in: Object(g_value_get_object(arguments)))
            return true
        }
        gtk_print_operation_run(operation.c(), GTK_PRINT_OPERATION_ACTION_PRINT_DIALOG, window.c(), nil)
    }

    private static func draw(_ card: Form.Figure, in context: Object) {
        let (page, text) = (
            gtk_print_context_get_cairo_context(context.c()), Object(gtk_print_context_create_pango_layout(context.c()))
        )
        let font = pango_font_description_from_string("Monospace 12")
        pango_layout_set_font_description(text.c(), font)
        pango_layout_set_width(text.c(), pango_units_from_double(gtk_print_context_get_width(context.c()) - 72))
        pango_layout_set_text(text.c(), card.caption, -1)
        cairo_move_to(page, 36, 300)
        pango_cairo_show_layout(page, text.c())
        pango_font_description_free(font)
        g_object_unref(text.raw)
        guard let code = card.pixels else { return }
        let scale = 240 / Double(code.width)
        for index in 0..<code.width * code.height where code.bytes.bytes[index * 3] == 0 {
            cairo_rectangle(
                page, 24 + Double(index % code.width) * scale, 36 + Double(index / code.width) * scale, scale, scale)
        }
        cairo_fill(page)
    }
}
