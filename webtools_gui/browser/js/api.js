// What isolated_world.py may call. Answers go as one JSON string, which crosses the protocol far faster than an object.

const commands = {
  read, wasWalking, ownFile, noteProbed, begin, parsed, settle, nextChange,
  aim, pressResult, opensTab, throughFrame, hitAt, dropSpot,
  spotOfOffset: (reference, offset) => spotAt(resolve(reference), offset),
  watchReaction, reactionSeen, focused, readyToType, planOptions,
  scroll, scrollReported, scrollPosition, scrollToPosition,
  planField, focus, setNatively, heldValue, sliderValue, isOpenList, findOption,
  triedFile, takeFilePiece, endFile, giveFiles, findSubmitter, requestSubmit, changedFields,
  locatorsByWords, locatorsInRow, proposeLocators, quickLocators, fingerprint, fingerprints, frameSelector, expectMarks, markedPositions,
  showsSelector, inspect, secretBoxes, paintOver,
  track, nodesAt, markedNodes, frameAndAncestors, examine,
  copyDom, scriptedEvents, stopListening: () => stopListening(),
  isFileField: (reference) => (requireEnabled(resolve(reference)), resolve(reference).el.type === 'file'),
  takesSeveralFiles: (reference) => resolve(reference).el.multiple,
  isSecret: ([serial, position]) => isSecretField(heldReading(serial).controls[position].el),
  sessionItems: () => (location.protocol.startsWith('http') ? { ...sessionStorage } : {}),
};

const api = {
  layOut,
  nodesToProbe,
  adoptRoot,
  trialField,
  nodeOf: (reference) => resolve(reference).el,
  async run(command, args) {
    try {
      return JSON.stringify({ value: await commands[command](...args) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ refusal: error.message.toWellFormed(), may_pass: error.mayPass });
    }
  },
};
