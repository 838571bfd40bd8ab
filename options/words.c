/* Splits a string of options into words, and matches each with its row of the table. */
#include "options/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "barriers/choice.h"
#include "base/basics.h"
#include "base/clock.h"
#include "options/logs.h"
#include "options/values.h"

enum { LONGEST_WORD = PATH_MAX + 256, SPELLING_BYTES = 48, MAX_SPELLINGS = COLLECTOR_COUNT };

static bool path_set(char stored[PATH_MAX], const char *path, const setting *word) {
    if (!*path) return refuse(word, "needs a file name");
    if (strlen(path) >= PATH_MAX) return refuse(word, "has a path of over %d bytes", PATH_MAX - 1);
    snprintf(stored, PATH_MAX, "%s", strcmp(path, "none") == 0 ? "" : path);
    return true;
}

bool target_set(log_target *destination, const char *path, const setting *word) {
    if (!*path) return refuse(word, "needs a file name, stdout or stderr");
    destination->from_environment = word->source == FROM_ENVIRONMENT;
    return path_set(destination->path, path, word);
}

/* The length of the white space at `text`, or 0. Pasted and saved text also brings no-break spaces,
 * byte-order marks and continued lines, so those count too. */
static size_t space_length(const char *text) {
    static const char *const spaces[] = {" ",  "\t",       "\n",           "\r",   "\v",
                                         "\f", "\xC2\xA0", "\xEF\xBB\xBF", "\\\n", "\\\r"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (*text == *spaces[i] && strncmp(text, spaces[i], strlen(spaces[i])) == 0) return strlen(spaces[i]);
    return 0;
}

static const char *skip_spaces(const char *text) {
    for (size_t length; (length = space_length(text));) text += length;
    return text;
}

/* Appends the next word to `word`, without its quotes, and advances past it. */
static bool take_word(const char **text, char word[LONGEST_WORD], setting *found) {
    size_t length = strlen(word);
    const char *at = skip_spaces(*text);
    char quote = '\0';
    for (; *at && (quote || !space_length(at)) && length < LONGEST_WORD - 2; at++) {
        if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            word[length++] = *at;
        }
    }
    word[length] = '\0';
    *text = at;
    make_presentable(found->word, sizeof found->word, word);
    if (length >= LONGEST_WORD - 2) return refuse(found, "is too long");
    return !quote || refuse(found, "lacks its closing quote");
}

static bool refuse_range(const option_row *row, const setting *found) {
    if (row->kind == VALUE_TIME)
        return refuse(found, "must be from %" PRIu64 "us to %" PRIu64 "s", row->least / MICROSECOND,
                      row->most / SECOND);
    if (row->kind == VALUE_PERCENT) return refuse(found, "must be from 0 to 100");
    uint64_t bounds[] = {row->least, row->most};
    static const char *const units[] = {"", "k", "m", "g", "t"};
    size_t unit[] = {0, 0};
    for (size_t i = 0; i < 2 && row->kind == VALUE_SIZE; i++)
        for (; bounds[i] && bounds[i] % KIB == 0; unit[i]++) bounds[i] /= KIB;
    return refuse(found, "must be from %" PRIu64 "%s to %" PRIu64 "%s", bounds[0], units[unit[0]], bounds[1],
                  units[unit[1]]);
}

static bool read_number(const option_row *row, const char *text, setting *found) {
    static const struct {
        bool (*read)(const char *, uint64_t *);
        const char *example;
    } forms[] = {[VALUE_SWITCH] = {read_switch, "on or off"},
                 [VALUE_COUNT] = {read_count, "a whole number"},
                 [VALUE_PERCENT] = {read_percent, "a percentage such as 75.0"},
                 [VALUE_SIZE] = {read_size, SIZE_EXAMPLE},
                 [VALUE_TIME] = {read_time, TIME_EXAMPLE}};
    if (!forms[row->kind].read(text, &found->value))
        return refuse(found, "needs %s", forms[row->kind].example);
    return (found->value >= row->least && found->value <= row->most) || refuse_range(row, found);
}

static bool read_choice(option_id id, const char *const *names, size_t count, const char *text,
                        setting *found) {
    found->value = find_choice(text, names, count);
    return found->value < count || refuse(found, "names none of %s%s", option_table[id].text.value,
                                          hint_among(text, names, count).text);
}

static bool read_collector(request *asked, const char *text, setting *found) {
    if (!read_choice(OPTION_COLLECTOR, collector_names, COLLECTOR_COUNT, text, found)) return false;
    memset(asked->collector_flags, 0, sizeof asked->collector_flags);
    return true;
}

/* Two flags such as NewSize and MaxNewSize are one option here, so they cannot be honoured apart. */
static bool are_rival_flags(const setting *one_given, const setting *other_given) {
    if (one_given->source != other_given->source || one_given->value == other_given->value) return false;
    if (strncmp(one_given->word, "-XX:", 4) != 0 || strncmp(other_given->word, "-XX:", 4) != 0) return false;
    const char *name = one_given->word + 4 + strspn(one_given->word + 4, "+-");
    return strncmp(name, other_given->word + 4 + strspn(other_given->word + 4, "+-"), strcspn(name, "=")) !=
           0;
}

static bool set_option(request *asked, option_id id, const char *text, setting *found) {
    const option_row *row = &option_table[id];
    bool valid = id == OPTION_POLICY            ? path_set(asked->policy_path, text, found)
                 : row->kind == VALUE_FILE      ? logs_set_output(asked, id, text, found)
                 : row->kind == VALUE_COLLECTOR ? read_collector(asked, text, found)
                 : row->kind == VALUE_BARRIER   ? read_choice(id, barrier_names, BARRIER_COUNT, text, found)
                 : row->kind == VALUE_ROOTS
                     ? read_choice(id, (const char *[]){"precise", "conservative"}, 2, text, found)
                     : read_number(row, text, found);
    if (!valid) return false;
    if (are_rival_flags(found, &asked->options[id]))
        return refuse(found, "contradicts '%s': both set '%s'", asked->options[id].word, row->text.name);
    asked->options[id] = *found;
    return true;
}

static size_t list_spellings(option_id id, char spellings[][SPELLING_BYTES]) {
    size_t count = 0;
    for (const char *at = option_table[id].text.hotspot; *at; at = skip_spaces(at)) {
        size_t length = strcspn(at, " ");
        snprintf(spellings[count++], SPELLING_BYTES, "%.*s", (int)length, at);
        at += length;
    }
    return count;
}

/* Leaves what tells one option from another: "UseG1GC" of "-XX:+UseG1GC", and "Xmx" of "-Xmx1g". */
static void bare_name(char name[SPELLING_BYTES], const char *word) {
    word += strspn(word, "-");
    bool is_xx = strncmp(word, "XX", 2) == 0 || strncmp(word, "xx", 2) == 0;
    if (is_xx) word += 2 + strspn(word + 2, ":+-");
    bool value_is_joined = !is_xx && (*word == 'X' || *word == 'x');
    snprintf(name, SPELLING_BYTES, "%.*s", (int)strcspn(word, value_is_joined ? "=:0123456789" : "="), word);
}

static void note_unknown(request *asked, const char *word, const setting *found) {
    char typed[SPELLING_BYTES], meant[SPELLING_BYTES] = "";
    bare_name(typed, word);
    unsigned least = NO_NEAR_MISS;
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        char spellings[MAX_SPELLINGS + 1][SPELLING_BYTES], name[SPELLING_BYTES];
        size_t count = list_spellings(id, spellings);
        snprintf(spellings[count++], SPELLING_BYTES, "%s", option_table[id].text.name);
        for (size_t i = 0; i < count; i++) {
            bare_name(name, spellings[i]);
            unsigned distance = near_miss_distance(typed, name);
            if (distance < least) least = distance, memcpy(meant, spellings[i], SPELLING_BYTES);
        }
    }
    misfits_add_unknown(&asked->left_over, found, *meant ? meant : NULL);
}

/* The value that `word` gives in this spelling, or NULL if it is another flag. */
static const char *value_of_flag(const char *word, const char *spelling, value_kind kind) {
    if (strncmp(spelling, "-XX:+", 5) == 0) {
        bool on = strncmp(word, "-XX:+", 5) == 0;
        if ((!on && strncmp(word, "-XX:-", 5) != 0) || strcmp(word + 5, spelling + 5) != 0) return NULL;
        return on ? "on" : "off";
    }
    if (kind == VALUE_SWITCH) return strcmp(word, spelling) == 0 ? "on" : NULL;
    if (strncmp(word, spelling, strlen(spelling)) != 0) return NULL;
    const char *rest = word + strlen(spelling);
    if (*rest == '=') return rest + 1;
    return !*rest || strncmp(spelling, "-XX:", 4) != 0 ? rest : NULL;
}

static bool add_hotspot_flag(request *asked, const char *word, setting *found) {
    found->hotspot = true;
    if (strcmp(word, "-Xlog") == 0) word = "-Xlog:all";
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        char spellings[MAX_SPELLINGS][SPELLING_BYTES];
        size_t count = list_spellings(id, spellings);
        for (size_t i = 0; i < count; i++) {
            const char *value = value_of_flag(word, spellings[i], option_table[id].kind);
            if (!value) continue;
            if (id != OPTION_COLLECTOR) return set_option(asked, id, value, found);
            read_switch(value, &found->value);
            asked->collector_flags[i] = *found;
            return true;
        }
    }
    note_unknown(asked, word, found);
    return true;
}

static option_id find_option(const char *name) {
    option_id id = 0;
    while (id < OPTION_COUNT && !same_ignoring_case(name, option_table[id].text.name)) id++;
    return id;
}

/* Whether the next word is the value of "--name". A switch needs none. */
static bool value_follows(option_id id, const char *text) {
    if (id == OPTION_COUNT || option_table[id].kind != VALUE_SWITCH)
        return *skip_spaces(text) && *skip_spaces(text) != '-';
    char next[LONGEST_WORD] = "";
    setting scratch = {0};
    return take_word(&text, next, &scratch) && read_switch(next, &scratch.value);
}

static bool add_word(request *asked, const char **text, option_source source) {
    char word[LONGEST_WORD] = "";
    setting found = {.source = source};
    if (!take_word(text, word, &found)) return false;
    if (!*word) return true;
    bool dashed = strncmp(word, "--", 2) == 0;
    if (*word == '-' && !dashed) return add_hotspot_flag(asked, word, &found);

    char *name = dashed ? word + 2 : word;
    char *end = name + strcspn(name, "=");
    bool has_value = *end == '=';
    *end = '\0';
    option_id id = find_option(name);
    if (id == OPTION_COUNT) {
        note_unknown(asked, name, &found);
        return has_value || !dashed || !value_follows(id, *text) || take_word(text, word, &found);
    }
    if (has_value) return set_option(asked, id, end + 1, &found);
    if (!dashed || !value_follows(id, *text))
        return set_option(asked, id, option_table[id].kind == VALUE_SWITCH ? "on" : "", &found);
    end[0] = ' ', end[1] = '\0';
    return take_word(text, word, &found) && set_option(asked, id, end + 1, &found);
}

bool request_add(request *asked, const char *text, option_source source) {
    while (text && *skip_spaces(text))
        if (!add_word(asked, &text, source)) return false;
    return true;
}
