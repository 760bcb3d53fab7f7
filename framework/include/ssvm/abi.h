/* The boundary between ssvm and its plugins. C++ authors include <ssvm/plugin.hpp> instead.
 *
 * Plugins meet in score tables. A joint feature map is a sum of terms,
 *
 *     Psi(x, y) = sum of coefficient * (row (x) column),
 *
 * so w . Psi(x, y) is a sum of entries of the tables theta = X W, which the host computes. The features
 * plugin maps theta linearly to potentials phi. An output takes one state per part and scores the sum
 * of its entries in phi. A loss plugin prices outputs, and an oracle plugin searches phi.
 *
 * Under SSVM_ITEMS an output is instead a set of items, such as spans or links, and phi is one row with a
 * score for each. The items decide Psi, but Psi need not be a sum over them: the oracle reads the rest,
 * such as the weights of rules, from theta. Losses and the host's restrictions act on phi alone.
 *
 * Errors     A function returns 0, or fills `error` and returns anything else.
 * Threads    Any function may run on several threads at once, with the same `self`, and must give the
 *            same answer for the same arguments. `close` runs alone.
 * Ownership  What the host passes is valid during the call. What a plugin hands back by pointer must
 *            live until `close`, or point into the example.
 * Growth     A function table starts with its own size; members that it is too short for count as null.
 */
#ifndef SSVM_ABI_H
#define SSVM_ABI_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SSVM_ABI_VERSION = 1 };

typedef struct ssvm_error {
  char message[512];
  size_t line; /* the line of the example that is at fault, from 0 */
} ssvm_error;

/* ---- Options ---- */

typedef enum ssvm_option_type { SSVM_TEXT, SSVM_NUMBER, SSVM_INTEGER, SSVM_FILE } ssvm_option_type;

typedef struct ssvm_option {
  const char* name;
  ssvm_option_type type;
  const char* fallback; /* the default; null makes the option required */
  const char* help;
  const char* choices; /* optional, for text: the allowed words, separated by spaces */
} ssvm_option;

/* Plugins open no files. The host reads them, and keeps their text in the model. */
typedef struct ssvm_setting {
  const char* name;
  const char* text; /* for a file, its path */
  double number;
  const char* content; /* for a file, its text: UTF-8, with \n line ends */
} ssvm_setting;

typedef struct ssvm_settings {
  size_t count;
  const ssvm_setting* items; /* every declared option, checked against its type */
  void* user;                /* that of the plugin's function table */
} ssvm_settings;

/* ---- Examples and outputs ---- */

/* Row r holds value[k] in column[k] for start[r] <= k < start[r + 1]; columns ascend, below `width`. */
typedef struct ssvm_rows {
  size_t count, width;
  const size_t* start;
  const uint32_t* column;
  const double* value;
} ssvm_rows;

typedef struct ssvm_edge {
  uint32_t from, to;
} ssvm_edge;

typedef struct ssvm_example {
  size_t lines;              /* lines of the data file: positions, tokens, nodes or documents */
  const char* const* labels; /* one per line; null for unlabelled data */
  const double* targets;     /* each label as a number, or NaN; null for unlabelled data */
  size_t fields;
  const char* const* text; /* lines x fields, for column files; records have one field, the whole line */
  ssvm_rows rows;          /* the input rows: one per line, or those that the features plugin made */
  size_t edge_count;
  const ssvm_edge* edges;
} ssvm_example;

/* An output is int32_t[parts], each below `states`. The truth of a held-out example may hold
 * SSVM_UNSEEN, for a label that training never saw. Training skips an example with no parts. */
enum { SSVM_UNSEEN = -1 };
/* Under SSVM_ITEMS, `states` counts the example's items, and `parts` is the most that an output or the truth
 * takes. An output lists its items once each, and SSVM_NO_ITEM fills the rest. The host hands over outputs
 * that are filled with it, and sorts those that it passes on. */
enum { SSVM_NO_ITEM = -2 };
/* An oracle puts this first where there is no output at all. The plugins then see one with no items or, if
 * there are none, in state 0. */
enum { SSVM_NO_OUTPUT = -3 };
/* Any truth may hold this for a part whose label nobody knows. Like SSVM_HIDDEN_STATES, it makes the structure
 * latent: the host then completes each truth by the argmax, among the outputs that agree with it. `measure` and
 * `remark` get the truth as it was given. A loss sees labels alone, with each unknown one taken as right. */
enum { SSVM_UNKNOWN = -4 };

typedef struct ssvm_shape {
  size_t parts, states;
  size_t edge_count;      /* the pairs of parts that are scored together */
  const ssvm_edge* edges; /* null: edge e joins parts e and e + 1 */
} ssvm_shape;

typedef struct ssvm_case {
  const ssvm_example* example;
  ssvm_shape shape;
  const int32_t* truth; /* null while predicting */
} ssvm_case;

/* ---- Scores ---- */

/* Entry (r, c) is data[r * stride + c]. A stride above 1 is a multiple of SSVM_LANES, so that vector
 * code may read whole rows. */
enum { SSVM_LANES = 8 };

typedef struct ssvm_table {
  double* data;
  size_t stride;
} ssvm_table;

typedef enum ssvm_block {
  SSVM_INPUT,   /* rows are the example's input rows; kernels and the intercept act here */
  SSVM_EDGE,    /* rows are the example's edges, each with its features, or else the constant 1 */
  SSVM_CONSTANT /* plain weights, the same for every example */
} ssvm_block;

typedef struct ssvm_term {
  ssvm_block block;
  uint32_t row, column;
  double coefficient;
} ssvm_term;

/* Write at most `capacity` terms, but count them all: the host then calls again with more room. */
typedef struct ssvm_terms {
  ssvm_term* items;
  size_t count, capacity;
} ssvm_terms;

/* The probability that a part is in a state, or that an edge's ends are in two. */
typedef struct ssvm_marginal {
  int is_edge;
  uint32_t index;       /* of the part or the edge */
  int32_t state, other; /* the latter is that of an edge's `to` end */
  double probability;
} ssvm_marginal;

/* theta, by ssvm_block. Read only. */
typedef struct ssvm_scores {
  ssvm_table block[3];
} ssvm_scores;

/* phi. Edge e in states (a, b) scores pairs[e * edge_step + a * pair_stride + b]; -infinity forbids them. */
typedef struct ssvm_potentials {
  ssvm_table unary; /* parts x states; -infinity forbids a state. Under SSVM_ITEMS, 1 x items. */
  double* pairs;
  size_t pair_stride, edge_step;
} ssvm_potentials;

/* ---- Joint features ---- */

/* A metric is sum(numerator) / sum(denominator) over examples, or the square root of that. */
typedef struct ssvm_metric {
  const char* name;
  int higher_is_better, root;
} ssvm_metric;

typedef struct ssvm_ratio {
  double numerator, denominator;
} ssvm_ratio;

typedef struct ssvm_block_layout {
  const char* name; /* of the weights in a model file */
  size_t columns;   /* 0: the block is unused */
  size_t rows;      /* SSVM_CONSTANT only */
} ssvm_block_layout;

enum {
  SSVM_PREDICTS_SCORES = 1, /* the prediction for a line is its input score, with no search */
  SSVM_FREE_INTERCEPT = 2,  /* one line, one part, one column: the intercept may go unpenalised */
  SSVM_NO_POTENTIALS = 4,   /* outputs are scored by their terms alone; the oracle reads theta */
  SSVM_ITEMS = 8,           /* outputs are sets of items; only plugins that name the structure or know items fit */
  SSVM_SHARED_PAIRS = 16,   /* `potentials` fills one table of pairs, which all edges share */
  SSVM_HIDDEN_STATES = 32,  /* with K = states / labels, state s shows as label s / K; `truth` gives labels */
  SSVM_OWN_COLUMNS = 64,    /* parts are off or on, in any combination; Psi is the one row in column p for each on */
  SSVM_SKIP_POTENTIALS =
      128,                /* with these options the score tables are the potentials, and `potentials` is not called */
  SSVM_SPLIT_EDGES = 256, /* the features that `is_antisymmetric` picks move from row e to row edge_count + e */
  SSVM_HIGHER_ORDER = 512 /* states score more than phi holds; the oracle names the structure, and reads theta */
};

typedef struct ssvm_layout {
  const char* structure; /* what oracles and losses are matched by: "choice", "chain", ... */
  ssvm_block_layout input, edge, constant;
  unsigned flags;
  size_t metric_count;
  const ssvm_metric* metrics; /* optional; the first picks the best trial */
} ssvm_layout;

/* What `fit` learned. The host keeps it in the model. */
typedef struct ssvm_fitted {
  size_t label_count;
  const char* const* labels;
  const char* state; /* anything else, as text */
} ssvm_fitted;

/* Sinks copy what they are given. */
typedef struct ssvm_sink {
  void* host;
  void (*fitted)(void* host, const ssvm_fitted* fitted);
  void (*text)(void* host, const char* text);
  /* Any 64-bit number names a feature; the host builds the dictionary and adds up repeats. */
  void (*row)(void* host, size_t count, const uint64_t* features, const double* values);
} ssvm_sink;

/* The kinds of data that the host tells apart, to choose a features plugin where the user names none. */
enum {
  SSVM_TWO_CLASSES = 1,
  SSVM_CLASSES = 2,      /* more than two */
  SSVM_NUMBERS = 4,      /* labels with fractions */
  SSVM_LABEL_SETS = 8,   /* labels with commas */
  SSVM_SEQUENCES = 16,   /* groups of lines */
  SSVM_GRAPHS = 32,      /* groups of lines, with edges */
  SSVM_TREES = 64,       /* CoNLL-U */
  SSVM_RANKINGS = 128,   /* groups of documents; only ever suggested */
  SSVM_ALIGNMENTS = 256, /* FASTA: two lines, each with a header and letters, and labelled with its gaps */
  SSVM_PARSES = 512      /* Penn brackets: a word and a tag on each line, labelled as "(S(NP*" or "*))" */
};

typedef struct ssvm_features {
  size_t size;
  const char* usual_loss;
  int single_lines; /* every line is an example, even in a file that groups them */

  /* Calls sink->fitted once. */
  int (*fit)(const ssvm_settings*, const ssvm_example* examples, size_t count, const ssvm_sink*, ssvm_error*);
  int (*open)(const ssvm_settings*, const ssvm_fitted*, void** self, ssvm_layout*, ssvm_error*);
  void (*close)(void* self);
  int (*shape)(const void* self, const ssvm_example*, ssvm_shape*, ssvm_error*);
  int (*truth)(const void* self, const ssvm_case*, int32_t* output, ssvm_error*);
  int (*terms)(const void* self, const ssvm_case*, const int32_t* output, ssvm_terms*, ssvm_error*);

  /* Optional from here on. */

  /* Fills zeroed tables. Without it, unary is the input table, and pairs are the edge table
   * (column a * states + b) or else the constant one (row a, column b). Under SSVM_ITEMS,
   * item r * columns + c is then entry (r, c) of the input table. */
  int (*potentials)(const void* self, const ssvm_case*, const ssvm_scores*, const ssvm_potentials*, ssvm_error*);
  /* Makes the input rows, by sink->row, in place of the file's. */
  int (*rows)(const void* self, const ssvm_example*, const ssvm_sink*, ssvm_error*);
  /* Calls sink->text once per line. Without it, line t is labels[output[t]]. */
  int (*spell)(const void* self, const ssvm_case*, const int32_t* output, const ssvm_sink*, ssvm_error*);
  /* Whether these states form an output. Without it, all do. A training example whose truth does not is
   * refused, unless it has a remark. */
  int (*allows)(const void* self, const ssvm_case*, const int32_t* output, int* allowed, ssvm_error*);
  /* Fills one ratio per metric. `output` is null under SSVM_PREDICTS_SCORES. */
  int (*measure)(const void* self, const ssvm_case*, const ssvm_scores*, const int32_t* output, ssvm_ratio*,
                 ssvm_error*);
  /* Sets *text, or leaves it null. The host tells the user once how many labelled examples got each text. */
  int (*remark)(const void* self, const ssvm_case*, const char** text, ssvm_error*);
  /* The kinds of data for which it is the choice of `auto`. The first such plugin on the search path is taken. */
  unsigned suits;
  /* Whether a record that is given for prediction holds its truth too. Without it, none does. */
  int (*has_truth)(const void* self, const ssvm_example*, int* has, ssvm_error*);
  void* user; /* for fit and open, so that one set of functions can serve several plugins */
  int (*is_antisymmetric)(const void* self, uint64_t edge_feature, int* is, ssvm_error*);
  /* Where Psi is a sum over parts and edges: the terms of each marginal's states, times its probability. */
  int (*expected_terms)(const void* self, const ssvm_case*, const ssvm_marginal*, size_t count, ssvm_terms*,
                        ssvm_error*);
} ssvm_features;

/* ---- Losses ---- */

/* The forms that let an oracle search under a loss. A loss has those whose functions it provides. */
enum {
  SSVM_PER_PART = 1,     /* the sum of a cost for each part's state */
  SSVM_BY_MISTAKES = 2,  /* a function of the number of wrong parts */
  SSVM_BY_CONFUSION = 4, /* for two states, a function of the false positives and false negatives */
  SSVM_ANY_LOSS = 8,     /* only its value is known */
  SSVM_PER_ITEM = 16,    /* the sum of a cost for each item that is taken, less that sum for the truth */
  SSVM_BY_COUNTS = 32    /* a function of how many items are true, extra and missed */
};

typedef struct ssvm_loss {
  size_t size;
  /* Delta is the offset of a constraint and may be negative, as in regression. Margin rescaling only. */
  int is_signed;

  int (*open)(const ssvm_settings*, const ssvm_fitted*, void** self, ssvm_error*);
  void (*close)(void* self);
  int (*value)(const void* self, const ssvm_case*, const int32_t* output, double* loss, ssvm_error*);

  /* Optional from here on. Each table has the entries named beside it, and all must be filled. */
  int (*per_part)(const void* self, const ssvm_case*, ssvm_table, ssvm_error*);     /* (part, state) */
  int (*by_mistakes)(const void* self, const ssvm_case*, double*, ssvm_error*);     /* 0 to parts */
  int (*by_confusion)(const void* self, const ssvm_case*, ssvm_table, ssvm_error*); /* each (fp, fn) that can occur */
  /* The loss of a prediction under SSVM_PREDICTS_SCORES, which needs it. */
  int (*of_scores)(const void* self, const ssvm_case*, const ssvm_scores*, double* loss, ssvm_error*);
  /* One cost for each item: at most 0 for a true one, which saves so much, and at least 0 for the others. */
  int (*per_item)(const void* self, const ssvm_case*, double* costs, ssvm_error*);
  /* Under SSVM_ITEMS it also stands in for `value`. */
  int (*by_counts)(const void* self, size_t true_items, size_t extra, size_t missed, double* loss, ssvm_error*);
  /* "option=value": the default that this loss gives to an option of the features, if they have it. */
  const char* implies;
  void* user;
} ssvm_loss;

/* ---- Oracles ---- */

typedef struct ssvm_query {
  ssvm_case task;
  ssvm_scores scores;
  ssvm_potentials potentials; /* read only */
  const ssvm_layout* layout;  /* of the features */
  size_t example_number;      /* among the examples that were read with it, from 0; in a fold too */
} ssvm_query;

typedef enum ssvm_rescaling { SSVM_MARGIN, SSVM_SLACK } ssvm_rescaling;

/* With d = score(y) - truth_score, the violation of y is Delta(y) + d under margin rescaling and
 * Delta(y) * (1 + d) under slack rescaling. */
typedef struct ssvm_violation {
  ssvm_rescaling rescaling;
  double truth_score;
  double floor;  /* if no output's violation exceeds this, any output will do */
  unsigned form; /* one form that both plugins declare; `table` is the loss's table for it */
  ssvm_table table;
  void* host;
  double (*loss)(void* host, const int32_t* output); /* Delta, whatever the form */
} ssvm_violation;

typedef enum ssvm_guarantee {
  SSVM_EXACT,
  SSVM_BOUNDED, /* may miss the maximum, and sets *bound to an upper bound on it */
  SSVM_APPROXIMATE
} ssvm_guarantee;

typedef struct ssvm_oracle {
  size_t size;
  ssvm_guarantee guarantee;
  unsigned margin_forms, slack_forms; /* the loss forms that `most_violated` takes */
  const char* only_loss;              /* optional: `most_violated` takes just the loss of this name */

  int (*open)(const ssvm_settings*, const ssvm_fitted*, void** self, ssvm_error*);
  void (*close)(void* self);
  /* The output of the highest score. With this alone, the host serves both rescalings, exactly, of any
   * loss that is known per part, per item or by counts. The host never forbids all outputs of states; if it
   * forbids all sets of items, any will do. */
  int (*argmax)(const void* self, const ssvm_query*, int32_t* output, double* bound, ssvm_error*);

  /* Optional from here on. */
  int (*most_violated)(const void* self, const ssvm_query*, const ssvm_violation*, int32_t* output, double* bound,
                       ssvm_error*);
  /* Roughly the operations of one search; infinity if out of reach. `auto` takes the least. */
  int (*effort)(const void* self, const ssvm_shape*, double* operations, ssvm_error*);
  void* user;
  /* The host can do the next two by many calls of `argmax`. */
  /* Writes up to `wanted` outputs one after another, the best first, and their number. */
  int (*best_outputs)(const void* self, const ssvm_query*, size_t wanted, int32_t* outputs, size_t* found, ssvm_error*);
  /* For each (part, state), the highest score of an output that has it. */
  int (*max_marginals)(const void* self, const ssvm_query*, ssvm_table, ssvm_error*);
  /* Narrows the structure to some of its outputs, among which `argmax` searches. A training example whose truth is not
   * among them is refused, and `auto` never takes such an oracle. The query has no scores and no potentials. */
  int (*allows)(const void* self, const ssvm_query*, const int32_t* output, int* allowed, ssvm_error*);
  int needs_whole_examples; /* it looks them up by their numbers, so the checker cuts none into pieces */
  /* With p(y) proportional to exp(score(y)): adds the probability of each part's state and of each edge's two states
   * to zeroed tables like the potentials, and sets the logarithm of the normaliser. Edges that share a table of
   * potentials share one of these. With it, the structure can be trained as a CRF. */
  int (*marginals)(const void* self, const ssvm_query*, const ssvm_potentials*, double* log_partition, ssvm_error*);
} ssvm_oracle;

/* ---- Kernels ---- */

/* A row has value[k] in column[k] for k < size, and 0 elsewhere. Columns ascend. */
typedef struct ssvm_row {
  const uint32_t* column;
  const double* value;
  size_t size;
} ssvm_row;

/* What the host puts into a tile before the kernel sees it. It has fast code for both of the latter. */
typedef enum ssvm_tile_start { SSVM_FROM_ROWS, SSVM_FROM_DOT_PRODUCTS, SSVM_FROM_SQUARED_DISTANCES } ssvm_tile_start;

enum { SSVM_PANEL_ROWS = 32 };

/* The kernel sets values[q][j] to K(queries[q], rows[j]). */
typedef struct ssvm_tile {
  size_t width; /* above every column */
  size_t query_count, row_count;
  const ssvm_row *queries, *rows;
  const double *query_norms, *row_norms; /* squared */
  /* Null, or the rows again, dense and transposed for vector code. With P for SSVM_PANEL_ROWS, column k of row j is
   * panels[(j / P * width + k) * P + j % P]. */
  const double* panels;
  /* Of row_norms and of each values[q]: row_count, padded to a multiple of SSVM_LANES, and with panels of P. */
  size_t length;
  double* const* values;
} ssvm_tile;

/* What the host must know of a kernel's rounding. */
typedef struct ssvm_conditioning {
  double sensitivity; /* how many times the kernel magnifies the relative error of what it starts from; usually 1 */
  double resolution;  /* squared distances below this need only be accurate beside it; usually 0 */
} ssvm_conditioning;

/* The options named gamma, coef0 and degree get the values of the host's keys. A gamma whose default is "" is
 * otherwise chosen to suit the data. */
typedef struct ssvm_kernel {
  size_t size;
  ssvm_tile_start start;
  int is_proven;         /* to be positive semi-definite; otherwise the host tests that on the training rows */
  int needs_nonnegative; /* the host refuses rows that have a negative value */

  int (*open)(const ssvm_settings*, const ssvm_fitted*, void** self, ssvm_error*);
  void (*close)(void* self);
  /* A value must not depend on the other rows of its tile. */
  int (*fill)(const void* self, const ssvm_tile*, ssvm_error*);

  /* Optional from here on. */
  /* The d of a kernel exp(-gamma * d). The default gamma is then 1 over its mean between training rows. */
  int (*distance)(const void* self, ssvm_row, ssvm_row, double* distance, ssvm_error*);
  int (*conditioning)(const void* self, ssvm_conditioning*, ssvm_error*);
  void* user;
  int takes_text; /* each row is a string in UTF-8, with its byte k, plus 1, in value[k] */
  int is_cheap;   /* a value from rows costs no more than looking it up would, so the host keeps no table of them */
} ssvm_kernel;

/* ---- The entry point ---- */

typedef struct ssvm_plugin {
  const char* name;
  const char* version;
  const char* help;
  const char* structures; /* losses and oracles: those it fits, separated by spaces; null fits all of states, and
                             "items" all of items */
  size_t option_count;
  const ssvm_option* options;
  const ssvm_features* features; /* exactly one of these three is set, or none for a kernel */
  const ssvm_loss* loss;
  const ssvm_oracle* oracle;
} ssvm_plugin;

typedef struct ssvm_library {
  uint32_t abi_version; /* SSVM_ABI_VERSION; first in every version */
  size_t count;
  const ssvm_plugin* plugins;
} ssvm_library;

/* The symbol that every plugin library exports. What it returns lives as long as the process. */
__attribute__((visibility("default"))) const ssvm_library* ssvm_entry(void);
/* A library that has kernels exports this too. It gives the table of the kernel that is plugins[index]. */
__attribute__((visibility("default"))) const ssvm_kernel* ssvm_kernel_entry(size_t index);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
