#include "trial/corpus.hpp"

#include <algorithm>

#include "data/generators.hpp"
#include "model/folds.hpp"
#include "readers/feature_template.hpp"
#include "readers/mulan.hpp"
#include "readers/text_file.hpp"
#include "readers/word_vectors.hpp"
#include "settings/host_keys.hpp"
#include "store/model.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

void generate_splits(const std::string& generator, const TrialOptions& options, Corpus& corpus) {
  for (const auto& [split, count] : {std::pair("train", options.examples), std::pair("test", options.test_examples)}) {
    if (count > 0)
      corpus.splits[split] = std::make_shared<Dataset>(generate(generator, count, hash(split, options.seed)));
  }
}

/// The names in a value such as "id, date".
std::vector<std::string> names_in(std::string list) {
  std::ranges::replace(list, ',', '\n');
  std::vector<std::string> names;
  for (std::string_view rest = list; !rest.empty();) names.emplace_back(trim(take_line(rest)));
  return names;
}

std::vector<std::string> label_columns_in(const std::string& value) {
  return lower_case(value).ends_with(".xml") ? read_mulan_labels(value) : names_in(value);
}

Schema schema_asked(const DataOptions& options, const Plugin* features) {
  Schema schema{.format = options.format,
                .encoding = options.encoding,
                .label = options.label.value_or(""),
                .unknown = options.unknown.value_or(""),
                .template_source = options.feature_template.value_or("the template"),
                .header = options.header.value_or("auto"),
                .decimal = options.decimal.value_or("auto"),
                .example = options.example.value_or(""),
                .weight = options.weight.value_or(""),
                .group = options.group.value_or(""),
                .ignored = names_in(options.ignore.value_or("")),
                .categorical = names_in(options.categorical.value_or("")),
                .kept = names_in(options.keep.value_or(""))};
  schema.has_literal_alphabet = options.alphabet == "literal";
  schema.has_relations = options.has_relations;
  schema.labels = label_columns_in(options.labels.value_or(""));
  schema.words = names_in(options.words.value_or(""));
  schema.letters = names_in(options.letters.value_or(""));
  schema.text = options.text.value_or("");
  schema.letters_length = options.letters_length.value_or(schema.letters_length);
  schema.numeric = names_in(options.numeric.value_or(""));
  if (options.vectors) {
    TextFile file(*options.vectors);
    schema.vectors = WordVectors::read(file);
  }
  schema.label_names = names_in(options.label_names.value_or(""));
  schema.first_index = options.first_index.value_or("auto");
  if (options.feature_template)
    schema.feature_template = FeatureTemplate::without_comments(TextFile(schema.template_source).rest());
  return features != nullptr ? schema_for(*features, schema) : schema;
}

/// Of what it has taken from other files than the data's.
std::uint64_t hash_of_files_in(const Schema& schema) {
  const std::uint64_t sum = hash(schema.feature_template + join(schema.labels));
  if (!schema.vectors) return sum;
  const std::span values(schema.vectors->values());
  return hash({reinterpret_cast<const char*>(values.data()), values.size_bytes()},
              hash(join(schema.vectors->words()), sum));
}

void require_files(const TrialOptions& options) {
  for (const HostKey& key : host_keys()) {
    const std::string path = key.type == SSVM_FILE ? to_text(key.get(options).value_or("")) : "";
    if (!path.empty() && path != "-" && is_absent(path)) reject({key.name}, "{}: there is no file {}", key.name, path);
  }
}

void require_options_of_format(const TrialOptions& options, const Corpus& corpus) {
  for (const HostKey& key : host_keys()) {
    if (!key.name.starts_with("data.") || !key.get(options) || !key.applies(options)) continue;
    std::vector<std::string> takers;
    for (const Format& format : formats()) {
      if (has_word(format.keys, key.option())) takers.emplace_back(format.name);
    }
    if (takers.empty() || std::ranges::count(takers, corpus.schema.format) > 0) continue;
    reject({key.name}, "{} is for {} files, and {} is read as {}; see `format`", key.name, join(takers),
           corpus.train().source, corpus.schema.format);
  }
}

Dataset without_long_examples(const Dataset& data, std::size_t max_length) {
  Subset kept = data.all();
  std::erase_if(kept, [&](std::size_t e) { return data.example_start[e + 1] - data.example_start[e] > max_length; });
  if (kept.empty()) reject({"max_length"}, "every example of {} is longer than `max_length`", data.source);
  Dataset shorter = only(data, kept);
  shorter.notes.push_back(Note::remark("{}: {} of more than {} left out", data.source,
                                       count_of(data.size() - kept.size(), "example"), count_of(max_length, "line")));
  return shorter;
}

void read_splits(const TrialOptions& options, const Plugin* features, Corpus& corpus) {
  require_files(options);
  corpus.schema = schema_asked(options, features);
  corpus.content_hash = hash_of_files_in(corpus.schema);
  const auto read = [&](const std::string& split, const std::optional<std::string>& file,
                        const std::optional<std::string>& edges) {
    if (!file) return;
    if (!edges && options.train_edges)
      reject({split}, "`train_edges` is set, so `{}_edges` must be too; an empty file means no edges", split);
    const bool is_training = split == "train";
    Dataset data =
        read_data({*file, edges.value_or("")}, corpus.schema, is_training ? Purpose::training : Purpose::measuring);
    if (options.max_length) data = without_long_examples(data, *options.max_length);
    if (const std::size_t limit = options.limit.value_or(SIZE_MAX); is_training && limit < data.size()) {
      Subset first = data.all();
      first.resize(limit);
      data = only(data, first);
    }
    corpus.splits[split] = std::make_shared<Dataset>(std::move(data));
  };
  read("train", options.train, options.train_edges);
  read("validation", options.validation, options.validation_edges);
  read("test", options.test, options.test_edges);
  require_options_of_format(options, corpus);
}

}  // namespace

Corpus load_corpus(const TrialOptions& options, const Plugin* features, const Experiment& experiment) {
  Corpus corpus;
  corpus.schema.format = "svmlight";
  if (experiment.given_data) {
    corpus.schema = schema_asked(options, features);
    corpus.splits["train"] = std::make_shared<Dataset>(experiment.given_data(corpus.schema));
    // LIBSVM's files of kernel values count from 1, and keep the index 0 for a serial number.
    if (options.is_precomputed()) corpus.schema.matrix_width = 0;
    corpus.content_hash = hash_of_files_in(corpus.schema);
    require_options_of_format(options, corpus);
  } else if (options.generator) {
    if (options.train) reject({"generator"}, "`generator` stands in place of `train`; give one");
    generate_splits(*options.generator, options, corpus);
  } else {
    if (!options.train) reject({}, "there is no data: set `train` to a file, or `generator`");
    read_splits(options, features, corpus);
  }
  if (options.fraction.value_or(1) < 1) {
    const Dataset& whole = corpus.train();
    corpus.splits["train"] =
        std::make_shared<Dataset>(only(whole, share_of(whole, options.fraction.value_or(1), options.seed)));
  }
  corpus.profile = Profile::of(corpus.train());
  for (const auto& [split, data] : corpus.splits) {
    corpus.content_hash = hash(fmt::format("{} {}", split, data->content_hash), corpus.content_hash);
  }
  return corpus;
}

}  // namespace ssvm
