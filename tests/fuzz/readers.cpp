#include "readers.hpp"

#include <unistd.h>

#include <fstream>

#include "readers/feature_template.hpp"
#include "readers/read.hpp"
#include "sweep/plan.hpp"

namespace ssvm {
namespace {

class TemporaryFile {
 public:
  TemporaryFile(const char* name, std::string_view bytes)
      : path(std::filesystem::temp_directory_path() / fmt::format("ssvm-fuzz-{}-{}", getpid(), name)) {
    std::ofstream(path, std::ios::binary) << bytes;
  }
  ~TemporaryFile() { std::remove(path.c_str()); }

  std::string path;
};

void plan_with(const std::vector<std::string>& sets) {
  static const Registry registry;
  Experiment experiment;
  for (const std::string& set : sets) experiment.set(set);
  make_plan(experiment, registry);
}

void parse(char kind, std::string_view bytes) {
  const TemporaryFile file("input", bytes);
  const TemporaryFile nodes("nodes", "a qid:1 1:1\nb qid:1 1:2\nc qid:2 1:3\n");
  const std::string train = "data.train=" + nodes.path;
  switch (kind) {
    case 'i':
      return void(Experiment::parse(bytes, "fuzz.ini"));
    case 't':
      return void(FeatureTemplate(bytes, "fuzz", 2, 2));
    case 'e':
      return plan_with({train, "data.train_edges=" + file.path});
    case 'v':
      return plan_with({"data.train=" + TemporaryFile("words", "a B-X\nb O\n").path, "data.vectors=" + file.path});
    case 'w':
      return plan_with({"data.train=" + file.path, "data.words=1", "data.letters=2", "data.labels=-2"});
    case 'm':
      return plan_with({train, "loss.name=cost-matrix", "loss.file=" + file.path});
    case 'x':
      return plan_with({train, "features.name=taxonomy", "features.tree=" + file.path});
    default:
      break;
  }
  static const std::map<char, std::string> formats{{'s', "svmlight"}, {'c', "csv"},      {'l', "conll"},
                                                   {'u', "conllu"},   {'r', "crfsuite"}, {'f', "arff"},
                                                   {'p', "fasta"},    {'b', "brackets"}, {'j', "jsonl"}};
  Schema schema{.format = formats.contains(kind) ? formats.at(kind) : "auto"};
  const Dataset data = read_data({file.path}, schema, Purpose::training);
  with_predictions(data, schema, std::vector<std::string>(data.lines(), "0"));
  plan_with({"data.train=" + file.path, "data.format=" + schema.format});
  // The second half is read as a later file, under the schema of the whole. The cut may well spoil it.
  try {
    read_data({TemporaryFile("later", bytes.substr(bytes.size() / 2)).path}, schema, Purpose::predicting);
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

void parse_for_fuzzing(std::string_view bytes) {
  if (!bytes.empty()) parse(bytes[0], bytes.substr(1));
}

}  // namespace ssvm

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    ssvm::parse_for_fuzzing({reinterpret_cast<const char*>(bytes), size});
  } catch (const ssvm::InputError&) {
    return 0;
  }
  return 0;
}
