// usage: rapidjson ROUNDS. Writes JSON, parses it to a tree, queries the tree and prints it again.
#include "common.h"
#include "rapidjson/document.h"
#include "rapidjson/prettywriter.h"
#include "rapidjson/stringbuffer.h"

using namespace rapidjson;

static const char *const words[] = {"id", "name", "position", "children", "naïve café", "tab\tand \"quote\"", "世界", "weight"};

static void generate(Writer<StringBuffer> &w, int depth) {
  switch (rnd() % (depth > 0 ? 8 : 5)) {
  case 0: w.Int64(int64_t(int32_t(rnd())) * 1000); break;
  case 1: w.Uint(rnd() % 1000); break;
  case 2: w.Double(int32_t(rnd()) / 977.0); break;
  case 3: w.String(words[rnd() % 8]); break;
  case 4: w.Bool(rnd() & 1); break;
  case 5:
    w.StartArray();
    for (int n = rnd() % 9; n > 0; n--) generate(w, depth - 1);
    w.EndArray();
    break;
  default:
    w.StartObject();
    for (int i = rnd() % 8; i < 8; i++) {
      w.Key(words[i]);
      generate(w, depth - 1);
    }
    w.EndObject();
  }
}

static double weigh(const Value &v) {
  double total = 0;
  if (v.IsArray())
    for (const Value &element : v.GetArray()) total += weigh(element);
  if (v.IsObject()) {
    auto weight = v.FindMember("weight");
    if (weight != v.MemberEnd() && weight->value.IsDouble()) total += weight->value.GetDouble();
    for (const auto &member : v.GetObject()) total += weigh(member.value);
  }
  return total;
}

int main(int argc, char **argv) {
  for (int r = atoi(argv[1]); r > 0; r--) {
    StringBuffer compact, pretty;
    Writer<StringBuffer> writer(compact);
    writer.StartArray();
    for (int i = 0; i < 1000; i++) generate(writer, 5);
    writer.EndArray();

    Document tree, again;
    if (tree.Parse<kParseValidateEncodingFlag | kParseFullPrecisionFlag>(compact.GetString()).HasParseError()) return 1;
    PrettyWriter<StringBuffer> printer(pretty);
    tree.Accept(printer);
    if (again.Parse<kParseFullPrecisionFlag>(pretty.GetString()).HasParseError()) return 1;
    printf("%zu %d %.3f %08x\n", pretty.GetSize(), tree == again, weigh(again), fnv(0, compact.GetString(), compact.GetSize()));
  }
  return 0;
}
