// The script's arithmetic against the vectors that also test shared/program.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { sources } from './sources.mjs';

const vectors = JSON.parse(readFileSync(new URL('../../shared/program/tests/vectors.json', import.meta.url), 'utf8'));
const [timing] = sources('script', 'timing.js').values();
const script = new Function(`${timing}; return { spanAt, loopPosition, poseAt, cycleAt, wallTimeAt, nextChange, stepAt, changeoverAt };`)();

test('spans in timelines', () => {
  const { timeline } = vectors;
  for (const vector of vectors.spans) {
    const row = vector.zone ? timeline.zones[vector.zone] : timeline.spans;
    const expected = vector.found && { span: row[vector.found.span], loop: vector.found.loop, endsMs: row[vector.found.span + 1]?.startsMs ?? Infinity };
    assert.deepEqual(script.spanAt(timeline, row, vector.nowMs), expected, vector.case);
  }
});

test('positions in loops', () => {
  for (const vector of vectors.loops) {
    assert.deepEqual(script.loopPosition(vector.loop, vector.nowMs), vector.position, vector.case);
  }
});

test('poses, and when they next change', () => {
  for (const vector of vectors.motions) {
    const keyframes = vectors.keyframes[vector.keyframes];
    const label = `${vector.keyframes} at ${vector.elapsedMs}`;
    assert.deepEqual(script.poseAt(keyframes, vector.elapsedMs), vector.pose, label);
    assert.equal(script.nextChange({ keyframes }, vector.elapsedMs), vector.nextChange ?? Infinity, label);
  }
});

test('scrolls and spins', () => {
  for (const { motion, elapsedMs, ...vector } of vectors.cycles) {
    const { pose, turn } = script.cycleAt(motion, elapsedMs);
    assert.deepEqual([pose.dx, pose.dy, turn, script.nextChange(motion, elapsedMs)], [vector.dx, vector.dy, vector.turn, vector.nextChange], vector.case);
  }
});

test('wall times', () => {
  for (const { shifts, nowMs, elapsedMs, ...vector } of vectors.wallTimes) {
    assert.deepEqual(script.wallTimeAt(shifts, nowMs), { elapsedMs, shiftsInMs: vector.shiftsInMs ?? Infinity }, vector.case);
  }
});

test('steps in flipbooks', () => {
  for (const vector of vectors.flipbooks) {
    const step = script.stepAt(vector.flipbook, vector.elapsedMs);
    const found = step ? [vector.flipbook.steps[step.index].frame, step.endsMs] : [null, Infinity];
    assert.deepEqual(found, [vector.frame, vector.nextChange ?? Infinity], vector.case);
  }
});

test('changeovers', () => {
  for (const vector of vectors.changeovers) {
    const [exit, entrance] = [vector.exit, vector.entrance].map(name => name && vectors.keyframes[name]);
    assert.deepEqual(script.changeoverAt(exit, entrance, vector.elapsedMs), vector.changeover, vector.case);
  }
});
