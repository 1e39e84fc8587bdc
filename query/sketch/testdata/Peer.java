// Writes peer.txt.gz with the libraries that Druid runs, and checks that they read what Henge writes.
// Needs Java 8, datasketches-java 4.2.0, datasketches-memory 2.2.0, Guava and Druid's org.apache.druid.hll:
//
//   java Peer | gzip -9n > peer.txt.gz
//   go test ./query/sketch -run Peer -args -written=FILE && java Peer FILE
//
// A line is: family, form, size, input, first value, count, base64, answers.

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.quantiles.*;
import org.apache.datasketches.theta.*;
import org.apache.druid.hll.*;

public class Peer {
  static String text(int i) { return "\u00fcser \ud83d\ude00 " + i; }

  static void print(String head, byte[] bytes, double... answers) {
    StringBuilder line = new StringBuilder(head + " " + Base64.getEncoder().encodeToString(bytes));
    for (double answer : answers) line.append(" ").append(answer);
    System.out.println(line);
  }

  static double[] answers(Sketch s) { return new double[] {s.getEstimate(), s.getLowerBound(2), s.getUpperBound(2)}; }

  static double[] answers(HllSketch s) { return new double[] {s.getEstimate(), s.getLowerBound(2), s.getUpperBound(2)}; }

  static double[] answers(DoublesSketch s) {
    if (s.isEmpty()) return new double[] {0};
    return new double[] {s.getN(), s.getQuantile(.1), s.getQuantile(.5), s.getQuantile(.99), s.getRank(7), s.getPMF(new double[] {3, 50})[1] * s.getN()};
  }

  static Sketch theta(String input, int size, int from, int n, boolean print) {
    UpdateSketch s = UpdateSketch.builder().setNominalEntries(size).build();
    for (int i = from; i < from + n; i++) {
      if (input.equals("long")) s.update((long) i); else if (input.equals("double")) s.update(i / 4.0); else s.update(text(i));
    }
    Union union = SetOperation.builder().setNominalEntries(size).buildUnion();
    union.union(s);
    CompactSketch result = union.getResult();
    if (print) {
      String tail = " " + size + " " + input + " " + from + " " + n;
      print("theta same" + tail, result.toByteArray(), answers(result));
      print("theta compressed" + tail, result.toByteArrayCompressed(), answers(result));
      print("theta unordered" + tail, s.compact(false, null).toByteArray(), answers(result));
      print("theta updatable" + tail, s.toByteArray(), answers(result));
    }
    return result;
  }

  static void hll(String input, int lgK, int n) {
    for (TgtHllType type : TgtHllType.values()) {
      HllSketch s = new HllSketch(lgK, type);
      for (int i = 0; i < n; i++) {
        switch (input) {
          case "long": s.update((long) i); break;
          case "double": s.update(i / 4.0); break;
          case "utf8": s.update(text(i).getBytes(StandardCharsets.UTF_8)); break;
          default: s.update(text(i).toCharArray());
        }
      }
      // The union of a sketch with itself has no running estimate.
      org.apache.datasketches.hll.Union union = new org.apache.datasketches.hll.Union(lgK);
      union.update(s);
      union.update(s);
      String tail = " " + lgK + " " + input + " 0 " + n;
      print("hll compact" + tail, s.toCompactByteArray(), answers(union.getResult(type)));
      print("hll updatable" + tail, s.toUpdatableByteArray(), answers(union.getResult(type)));
    }
  }

  static void hyperUnique(String input, int n) {
    HyperLogLogCollector s = HyperLogLogCollector.makeLatestCollector();
    for (int i = 0; i < n; i++) {
      s.add(input.equals("utf8") ? HyperLogLogHash.getDefault().hash(text(i))
          : input.equals("long") ? Hashing.murmur3_128().hashLong(i).asBytes() : Hashing.murmur3_128().hashUnencodedChars(text(i)).asBytes());
    }
    print("hyperUnique any 0 " + input + " 0 " + n, s.toByteArray(), s.estimateCardinality());
  }

  static void check(String file) throws Exception {
    int checked = 0;
    for (String line : Files.readAllLines(Paths.get(file))) {
      String[] f = line.split(" ");
      byte[] bytes = Base64.getDecoder().decode(f[1]);
      double[] got;
      switch (f[0]) {
        case "theta": got = answers(Sketch.heapify(Memory.wrap(bytes))); break;
        case "quantiles": got = answers(DoublesSketch.wrap(Memory.wrap(bytes))); break;
        case "hll":
          org.apache.datasketches.hll.Union union = new org.apache.datasketches.hll.Union(21);
          union.update(HllSketch.wrap(Memory.wrap(bytes)));
          union.update(HllSketch.heapify(bytes));
          got = new double[] {union.getEstimate(), HllSketch.heapify(bytes).getLowerBound(2), HllSketch.heapify(bytes).getUpperBound(2)};
          break;
        default: got = new double[] {HyperLogLogCollector.makeLatestCollector().fold(ByteBuffer.wrap(bytes)).estimateCardinality()};
      }
      for (int i = 0; i < got.length; i++) {
        double want = Double.parseDouble(f[2 + i]), slack = f[0].equals("theta") && i > 0 ? .02 : f[0].equals("hyperUnique") ? 1e-3 : 1e-9;
        if (!(Math.abs(got[i] - want) <= slack * want)) throw new Error(Arrays.toString(got) + " for " + line);
      }
      checked++;
    }
    System.out.println(checked + " sketches read back with the same answers");
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) { check(args[0]); return; }
    for (int n : new int[] {0, 1, 2, 16, 17, 100000}) theta("long", 16, 0, n, true);
    theta("double", 16, 0, 30, true);
    theta("utf8", 128, 0, 5000, true);
    Sketch a = theta("long", 128, 0, 3000, false), b = theta("long", 128, 2000, 9000, false);
    Sketch both = SetOperation.builder().buildIntersection().intersect(a, b), only = SetOperation.builder().buildANotB().aNotB(a, b);
    print("theta intersect 128 long 0 3000", both.toByteArray(), answers(both));
    print("theta without 128 long 0 3000", only.toByteArray(), answers(only));
    for (int n : new int[] {0, 1, 7, 8, 24, 25, 600, 3000000}) hll("long", 8, n);
    for (int n : new int[] {7, 8, 100000}) hll("long", 4, n);
    hll("long", 10, 2000000);
    hll("long", 21, 100);
    for (String input : new String[] {"double", "utf8", "utf16"}) hll(input, 12, 10);
    for (int n : new int[] {0, 1, 2, 100, 140, 3000, 9000, 100000, 3000000}) hyperUnique("utf8", n);
    hyperUnique("utf16", 50);
    hyperUnique("long", 50);
    for (int n : new int[] {0, 1, 31, 32, 100, 160, 100000}) {
      UpdateDoublesSketch s = DoublesSketch.builder().setK(16).build();
      for (int i = 0; i < n; i++) s.update(i * 7919L % n);
      print("quantiles same 16 double 0 " + n, s.toByteArray(true), answers(s));
      print("quantiles updatable 16 double 0 " + n, s.toByteArray(false), answers(s));
    }
  }
}
