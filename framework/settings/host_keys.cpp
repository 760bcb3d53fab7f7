#include "settings/host_keys.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <deque>

#include "data/generators.hpp"
#include "learners/solver.hpp"
#include "readers/format.hpp"
#include "support/named.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// A key's choices as one text, which lives as long as the table of keys.
const char* keep_choices(const std::vector<std::string>& names) {
  static std::deque<std::string> texts;
  return texts.emplace_back(join(names, " ")).c_str();
}

const char* solver_choices() {
  std::vector<std::string> names{"auto"};
  for (const Solver* solver : solvers) {
    if (solver->form != Surrogate::Form::relaxed_hinge) names.emplace_back(solver->name);
  }
  return keep_choices(names);
}

Names<const Learner*> learner_names() {
  Names<const Learner*> names;
  for (const Learner* learner : learners::all) names.push_back({learner->name, learner});
  return names;
}

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

template <class T>
T from_value(const Key& key, const Value& value) {
  if constexpr (is_optional<T>) {
    return from_value<typename T::value_type>(key, value);

  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(std::get<double>(value));
  } else if constexpr (std::is_same_v<T, ClassWeights>) {
    return blaming({key.name}, [&] { return ClassWeights::parse(to_text(value)); });
  } else {
    return T{to_text(value)};
  }
}

template <class T>
std::optional<Value> to_value(const Key& key, const T& member) {
  if constexpr (is_optional<T>) {
    return member ? to_value(key, *member) : std::nullopt;

  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(member);
  } else if constexpr (std::is_same_v<T, PluginRecord>) {
    return member.name;
  } else if constexpr (std::is_same_v<T, ClassWeights>) {
    return member.text();
  } else {
    return member;
  }
}

template <class T, class Owner>
HostKey fills(T Owner::* member, const Key& key, bool (*applies)(const TrialOptions&), const char* help) {
  return {key, help, applies,
          [=](TrialOptions& options, const Value& value) { options.*member = from_value<T>(key, value); },
          [=](const TrialOptions& options) { return to_value(key, options.*member); }};
}

/// For a member that is an enumeration, or an optional one.
template <class Enum, class T, class Owner>
HostKey chooses(T Owner::* member, const char* name, const Names<Enum>& choices, bool (*applies)(const TrialOptions&),
                const char* help) {
  std::vector<std::string> names;
  for (const Named<Enum>& choice : choices) names.emplace_back(choice.name);
  const auto set = [=](TrialOptions& options, const Value& value) {
    options.*member = std::ranges::find(choices, to_text(value), &Named<Enum>::name)->value;
  };
  const auto get = [=](const TrialOptions& options) -> std::optional<Value> {
    const std::optional<Enum> value = options.*member;
    if (!value) return std::nullopt;
    return name_of(choices, *value);
  };
  return {{name, SSVM_TEXT, nullptr, keep_choices(names)}, help, applies, set, get};
}

using O = TrialOptions;

bool always(const TrialOptions& /*trial*/) { return true; }
/// The planner settles these for all the trials together, and they are no part of a trial's id.
bool to_the_sweep(const TrialOptions& /*trial*/) { return false; }
bool if_read(const TrialOptions& trial) { return trial.train.has_value(); }
/// These say how examples become features, whether they come from files or from a program.
bool unless_generated(const TrialOptions& trial) { return !trial.generator; }
bool if_generated(const TrialOptions& trial) { return trial.generator.has_value(); }
bool if_folded(const TrialOptions& trial) { return trial.folds > 0; }
bool if_svm(const TrialOptions& trial) { return trial.is_svm(); }
bool if_optimised(const TrialOptions& trial) { return trial.has_objective(); }
bool if_joint(const TrialOptions& trial) { return trial.is_joint_svm(); }
bool unless_relaxed(const TrialOptions& trial) { return trial.has_objective() && trial.relaxation != Relaxation::lp; }
bool if_stepping(const TrialOptions& trial) { return trial.takes_steps(); }
bool if_held_out(const TrialOptions& trial) {
  return trial.takes_steps() && (trial.validation || trial.test || trial.generator);
}
bool if_text(const TrialOptions& trial) { return trial.words || trial.letters; }
bool if_in_epochs(const TrialOptions& trial) { return trial.learner->own_option == "epochs"; }
bool if_counted(const TrialOptions& trial) { return trial.learner->own_option == "count"; }
bool unless_distance(const TrialOptions& trial) {
  return trial.kernel_function.kind != Kernel::Kind::negative_distance;
}
bool if_kernel(const TrialOptions& trial) { return unless_distance(trial) && !trial.is_linear(); }
bool if_rbf(const TrialOptions& trial) { return trial.kernel == "rbf"; }
bool if_gamma(const TrialOptions& trial) { return trial.has_kernel_option("gamma"); }
bool if_coef0(const TrialOptions& trial) { return trial.has_kernel_option("coef0"); }
bool if_degree(const TrialOptions& trial) { return trial.has_kernel_option("degree"); }

const Names<bool> booleans{{"false", false}, {"true", true}};

Key file(const char* name) { return {name, SSVM_FILE}; }
Key choice(const char* name, const char* choices) { return {name, SSVM_TEXT, nullptr, choices}; }
Key whole(const char* name, Range range) { return {name, SSVM_INTEGER, nullptr, nullptr, range}; }
Key number(const char* name, Range range) { return {name, SSVM_NUMBER, nullptr, nullptr, range}; }
// The model has the ranges of its own options.
Key whole(const char* name) { return whole(name, range_of(short_name(name, {}))); }
Key number(const char* name) { return number(name, range_of(short_name(name, {}))); }

// clang-format off
std::vector<HostKey> keys_of_data() { return {
    fills(&O::name, {"experiment.name"}, to_the_sweep, "names the results; the file's stem if not set"),
    fills(&O::seed, whole("experiment.seed"), always, "seeds the folds, the generators and the order of visits"),

    fills(&O::train, file("data.train"), if_read, "the training examples; - is standard input"),
    fills(&O::validation, file("data.validation"), if_read, "held-out examples that choose the best trial"),
    fills(&O::test, file("data.test"), if_read, "held-out examples that are only measured"),
    fills(&O::train_edges, file("data.train_edges"), if_read, "the edges of the training graphs"),
    fills(&O::validation_edges, file("data.validation_edges"), if_read, "the edges of the validation graphs"),
    fills(&O::test_edges, file("data.test_edges"), if_read, "the edges of the test graphs"),
    chooses<O::IfMissing>(&O::if_missing, "data.if_missing",
          {{"stop", O::IfMissing::stop}, {"skip", O::IfMissing::skip}},
          to_the_sweep, "skip leaves out, with a message, each variant that names a file that is not there"),
    chooses<IfMismatch>(&O::if_mismatch, "data.if_mismatch", if_mismatch_names, to_the_sweep,
          "warn goes on where held-out data is plainly not like the training data"),
    fills(&O::format, choice("data.format", format_choices()), if_read, "of the data files"),
    fills(&O::encoding, {"data.encoding"}, if_read, "any name that iconv knows"),
    fills(&O::label, {"data.label"}, if_read, "the label's column, by name or number; label, or else the last, if not set"),
    fills(&O::labels, {.name = "data.labels", .file_ending = ".xml"}, if_read,
          "tables: several label columns, as one quoted list, a Mulan XML file, or a count: 4 first, -4 last"),
    fills(&O::label_names, {"data.label_names"}, unless_generated, "names for the labels 0, 1, 2..., as one quoted list"),
    fills(&O::unknown, {"data.unknown"}, always,
          "sequences and graphs: the label that stands for an unknown one, or none; ? if not set"),
    fills(&O::header, choice("data.header", "auto yes no"), if_read, "tables: whether a row names the columns"),
    fills(&O::ignore, {"data.ignore"}, unless_generated, "tables: columns to leave out, as one quoted list"),
    fills(&O::categorical, {"data.categorical"}, unless_generated, "tables: numeric columns to treat as text"),
    fills(&O::keep, {"data.keep"}, unless_generated, "tables: columns to use although they only count the rows"),
    fills(&O::words, {"data.words"}, unless_generated, "tables: columns of free text, as tf-idf of words and word pairs"),
    fills(&O::letters, {"data.letters"}, unless_generated, "tables: columns of strings, as counts of runs of letters"),
    fills(&O::text, {"data.text"}, unless_generated, "tables: the column of strings for a kernel such as subsequence"),
    fills(&O::letters_length, whole("data.letters_length", {1, 100}), unless_generated, "of those runs; 3 if not set"),
    chooses<bool>(&O::sublinear_tf, "data.sublinear_tf", booleans, if_text,
          "true takes 1 + log n for a word or a run of letters that a cell has n times"),
    fills(&O::min_count, whole("data.min_count"), unless_generated,
          "leaves out the features that fewer training lines have; of a table, only words and letters"),
    fills(&O::decimal, choice("data.decimal", "auto point comma"), if_read,
          "tables: the decimal mark; the other may then group thousands"),
    fills(&O::example, {"data.example"}, if_read, "tables: the column that joins rows into one example"),
    fills(&O::weight, {"data.weight"}, unless_generated, "tables: the column of factors on each example's C"),
    fills(&O::group, {"data.group"}, unless_generated, "tables: the column whose equal cells must share a fold"),
    fills(&O::feature_template, file("data.template"), unless_generated, "column files: the feature template"),
    fills(&O::alphabet, choice("data.alphabet", "residues literal"), unless_generated,
          "FASTA: among residues, case does not count and . is a gap; residues if not set"),
    fills(&O::numeric, {"data.numeric"}, unless_generated, "column files: columns of whole numbers that are quantities"),
    fills(&O::vectors, file("data.vectors"), unless_generated, "column files: a text file of word2vec or GloVe, for each token's word"),
    fills(&O::first_index, choice("data.first_index", "auto 0 1"), unless_generated,
          "svmlight: the index that stands for a matrix's first column"),
    fills(&O::limit, whole("data.limit", {1, largest_count}), if_read, "keeps only so many training examples, from the start"),
    fills(&O::max_length, whole("data.max_length", {1, largest_count}), if_read, "leaves out the examples of more lines, from every file"),
    fills(&O::fraction, number("data.fraction", {above_zero, 1}), always,
          "keeps a seeded share of the training examples, stratified, whole groups at a time"),
    chooses<Scale>(&O::scale, "data.scale",
          {{"none", Scale::none}, {"standard", Scale::standard}, {"minmax", Scale::minmax}},
          always, "fitted on the training rows; standard for tables if not set, else none"),
    fills(&O::generator, choice("data.generator", generator_names), if_generated, "makes data, in place of files"),
    fills(&O::examples, whole("data.examples", {2, 1e8}), if_generated, "training examples to generate"),
    fills(&O::test_examples, whole("data.test_examples", {0, 1e8}), if_generated, "test examples to generate"),
}; }

std::vector<HostKey> keys_of_training() { return {
    fills(&O::features, {"features.name"}, always, "the features plugin; auto takes one that suits the data"),
    fills(&O::loss, {"loss.name"}, always, "the loss plugin; auto takes the features' usual one"),
    fills(&O::oracle, {"oracle.name"}, always, "the oracle plugin; auto takes the fastest exact one that fits"),

    chooses(&O::learner, "learner.name", learner_names(), always, "what learns the model"),
    fills(&O::count, whole("learner.count"), if_counted, "of neighbours, or of each class's prototypes"),
    fills(&O::epochs, whole("learner.epochs"), if_in_epochs, "of the perceptron"),

    fills(&O::kernel, {"kernel.name"}, unless_distance,
          "a kernel plugin, several with + between, or precomputed; if not set linear, or rbf for the learners of similarity"),
    fills(&O::gamma, number("kernel.gamma"), if_gamma, "each kernel chooses one to suit the data, if not set"),
    chooses<GammaRule>(&O::default_gamma, "kernel.default_gamma",
          {{"variances", GammaRule::sum_of_variances}, {"scale", GammaRule::features_times_variance},
           {"auto", GammaRule::features}},
          if_gamma, "the rule for gamma; scale and auto are scikit-learn's"),
    fills(&O::bandwidth, number("kernel.bandwidth"), if_rbf, "h, in place of gamma = 1/2h²"),
    fills(&O::coef0, number("kernel.coef0"), if_coef0, "the polynomial's constant"),
    fills(&O::degree, whole("kernel.degree"), if_degree, "the polynomial's degree"),
    fills(&O::cache_mb, number("kernel.cache_mb"), if_kernel, "for kernel values; never changes a built-in kernel's result"),

    fills(&O::c, {"objective.c", SSVM_NUMBER, "1", nullptr, range_of("c")}, if_optimised,
          "the cost of slack; for a table's regression, the target's deviation if not set"),
    fills(&O::l1, {"objective.l1", SSVM_NUMBER, "0", nullptr, range_of("l1")}, if_optimised,
          "linear models: the factor of the sum of the weights' sizes, which makes many of them 0"),
    fills(&O::class_weight, {"objective.class_weight"}, if_optimised,
          "a factor on C, or on a line's loss, by true class: none, balanced, or one quoted list of LABEL:WEIGHT"),
    chooses<ssvm_rescaling>(&O::rescaling, "objective.rescaling",
          {{"margin", SSVM_MARGIN}, {"slack", SSVM_SLACK}},
          if_joint, "what the loss scales"),
    chooses<Risk>(&O::risk, "objective.risk",
          {{"sum", Risk::sum}, {"mean", Risk::mean}},
          if_optimised, "mean puts C/n in place of C"),
    chooses<Penalty>(&O::penalty, "objective.penalty",
          {{"linear", Penalty::linear}, {"squared", Penalty::squared}},
          if_svm, "on each slack"),
    chooses<Intercept>(&O::intercept, "objective.intercept",
          {{"regularized", Intercept::regularized}, {"none", Intercept::none}, {"free", Intercept::free}},
          always, "if not set, free for numbers and for two classes with a kernel, else regularized"),

    chooses<Relaxation>(&O::relaxation, "objective.relaxation",
          {{"auto", Relaxation::automatic}, {"none", Relaxation::none}, {"lp", Relaxation::lp}},
          if_joint, "graphs and label sets: auto solves the LP-relaxed problem if the oracle cannot close the gap"),

    fills(&O::solver, choice("solver.name", solver_choices()), unless_relaxed, "never changes the optimum"),
    fills(&O::tolerance, number("solver.tolerance"), if_optimised, "the relative duality gap to prove"),
    fills(&O::max_passes, whole("solver.max_passes"), if_optimised, "stops a fit after so many passes"),
    fills(&O::max_seconds, number("solver.max_seconds"), if_stepping, "stops a fit after so long; 0 is no limit"),

    fills(&O::folds, whole("evaluation.folds"), always, "cross-validates each trial, unless 0"),
    fills(&O::repeats, whole("evaluation.repeats"), if_folded, "of the folds, each with a seed of its own"),
    fills(&O::select, {"evaluation.select"}, to_the_sweep, "the metric that picks the best trial"),
    chooses<bool>(&O::trace, "evaluation.trace", booleans, if_held_out,
          "true adds that metric on the validation and test sets to the trace"),
    chooses<GridSearch>(&O::search, "evaluation.search",
          {{"grid", GridSearch::whole}, {"halving", GridSearch::halving}},
          to_the_sweep, "halving drops poor settings on small shares of the data"),
    fills(&O::outer_folds, whole("evaluation.outer_folds", {0, 1000}), to_the_sweep,
          "cross-validates the whole choice of the best trial, unless 0"),
}; }
// clang-format on

std::vector<HostKey> make_table() {
  std::vector<HostKey> table = keys_of_data();
  std::ranges::move(keys_of_training(), std::back_inserter(table));
  return table;
}

}  // namespace

std::span<const HostKey> host_keys() {
  static const std::vector<HostKey> table = make_table();
  return table;
}

std::string spell_keys(std::string text) {
  for (const HostKey& key : host_keys()) boost::replace_all(text, '`' + key.option() + '`', key.name);
  return text;
}

}  // namespace ssvm
