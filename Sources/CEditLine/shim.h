// libedit is set up through variadic calls, which Swift cannot make.
#pragma once
#include <histedit.h>

typedef wchar_t *(*editline_prompt)(EditLine *);
typedef unsigned char (*editline_action)(EditLine *, wint_t);

static inline void editline_configure(EditLine *editor, void *owner, editline_prompt prompt, el_rfunc_t next_key,
                                      editline_action complete) {
    el_wset(editor, EL_CLIENTDATA, owner);
    el_wset(editor, EL_EDITOR, L"emacs");
    el_wset(editor, EL_PROMPT, prompt);
    el_wset(editor, EL_GETCFN, next_key);
    el_wset(editor, EL_ADDFN, L"complete", L"Complete the word before the cursor", complete);
}

static inline void editline_bind(EditLine *editor, const char *key, const char *action) {
    el_set(editor, EL_BIND, key, action, NULL);
}

/// Keeps every key a plain, unechoed byte, both while a line is edited (-d) and between lines (-x).
static inline void editline_keep_keys_raw(EditLine *editor) {
    el_set(editor, EL_SETTY, "-d", "-isig", "-ixon", NULL);
    el_set(editor, EL_SETTY, "-x", "-isig", "-ixon", "-icanon", "-echo", "-iexten", NULL);
}

static inline void *editline_owner(EditLine *editor) {
    void *owner = NULL;
    el_wget(editor, EL_CLIENTDATA, &owner);
    return owner;
}

static inline void editline_redraw(EditLine *editor) { el_wset(editor, EL_REFRESH); }

static inline void editline_use_history(EditLine *editor, HistoryW *lines) {
    el_wset(editor, EL_HIST, history_w, lines);
}

static inline void editline_limit_history(HistoryW *lines, int count) {
    HistEventW event;
    history_w(lines, &event, H_SETSIZE, count);
    history_w(lines, &event, H_SETUNIQUE, 1);
}

static inline void editline_remember(HistoryW *lines, const wchar_t *line) {
    HistEventW event;
    history_w(lines, &event, H_ENTER, line);
}
