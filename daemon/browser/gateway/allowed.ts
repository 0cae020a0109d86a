// What a CDP client may call. A method that is not listed here, in `answers.ts` or in `checks.ts` is
// refused. Left out on purpose, because they reach past the session's tabs: Tracing, Extensions,
// ServiceWorker, SystemInfo, Memory, Cast, PWA, Autofill, Security, the profilers (they see a whole
// process), permissions, and Network.loadNetworkResource.

const methods = (byDomain: Record<string, string>) =>
  new Set(
    Object.entries(byDomain).flatMap(([domain, names]) =>
      names.split(/\s+/).map((name) => `${domain}.${name}`),
    ),
  );

/** Passed on as they are to a tab, frame or worker of the session. `*` is a whole domain. */
const IN_A_TAB = methods({
  Accessibility: '*',
  Animation: '*',
  Audits: '*',
  CacheStorage: '*',
  Console: '*',
  CSS: '*',
  Debugger: '*',
  DeviceOrientation: '*',
  DOMDebugger: '*',
  DOMSnapshot: '*',
  DOMStorage: '*',
  IndexedDB: '*',
  Inspector: '*',
  Log: '*',
  Overlay: '*',
  Performance: '*',
  PerformanceTimeline: '*',
  Runtime: '*',
  WebAuthn: '*',
  WebMCP: '*',
  DOM: `collectClassNamesFromSubtree copyTo describeNode disable discardSearchResults enable focus
    getAttributes getBoxModel getContentQuads getDocument getFlattenedDocument getFrameOwner
    getNodeForLocation getOuterHTML getSearchResults getTopLayerElements getVisibleContentQuads moveTo
    performSearch pushNodesByBackendIdsToFrontend querySelector querySelectorAll removeAttribute
    removeNode requestChildNodes requestNode resolveNode scrollIntoViewIfNeeded setAttributeValue
    setAttributesAsText setNodeName setNodeValue setOuterHTML`,
  Emulation: `canEmulate clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride
    resetPageScaleFactor setAutoDarkModeOverride setAutomationOverride setCPUThrottlingRate
    setDefaultBackgroundColorOverride setEmitTouchEventsForMouse setEmulatedMedia
    setEmulatedVisionDeficiency setFocusEmulationEnabled setGeolocationOverride
    setHardwareConcurrencyOverride setIdleOverride setLocaleOverride setPageScaleFactor
    setSafeAreaInsetsOverride setScriptExecutionDisabled setScrollbarsHidden setTimezoneOverride
    setTouchEmulationEnabled setUserAgentOverride`,
  Fetch: `continueResponse continueWithAuth disable enable failRequest fulfillRequest getResponseBody
    takeResponseBodyAsStream`,
  HeapProfiler: 'collectGarbage',
  Input: `cancelDragging dispatchMouseEvent dispatchTouchEvent emulateTouchFromMouseEvent imeSetComposition
    insertText setInterceptDrags synthesizePinchGesture synthesizeScrollGesture synthesizeTapGesture`,
  IO: 'close read resolveBlob',
  Network: `clearBrowserCache clearBrowserCookies deleteCookies disable emulateNetworkConditions
    emulateNetworkConditionsByRule enable getAllCookies getCookies getRequestPostData getResponseBody
    overrideNetworkState replayXHR searchInResponseBody setBlockedURLs setBypassServiceWorker
    setCacheDisabled setCookie setCookies setExtraHTTPHeaders setUserAgentOverride streamResourceContent`,
  Page: `addScriptToEvaluateOnNewDocument captureSnapshot crash createIsolatedWorld disable getAppManifest
    getFrameTree getLayoutMetrics getNavigationHistory getResourceContent getResourceTree
    navigateToHistoryEntry printToPDF reload removeScriptToEvaluateOnNewDocument resetNavigationHistory
    screencastFrameAck setBypassCSP setDocumentContent setFontFamilies setFontSizes
    setInterceptFileChooserDialog setLifecycleEventsEnabled setWebLifecycleState startScreencast
    stopLoading stopScreencast`,
  Storage: 'clearCookies getCookies getStorageKey getStorageKeyForFrame getUsageAndQuota setCookies',
});

/** Passed on when they name no tab. */
const IN_THE_BROWSER = methods({ Browser: 'getVersion', Storage: 'clearCookies getCookies setCookies' });

/** These export or clear the whole jar, and need `cookie_access`. */
const WHOLE_JAR = methods({
  Network: 'clearBrowserCookies getAllCookies',
  Storage: 'clearCookies getCookies',
});

/** Refused while a person has the window, to the daemon's own clients too. */
const DRIVING = methods({
  DOM: 'focus scrollIntoViewIfNeeded setFileInputFiles',
  Input: `cancelDragging dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent
    emulateTouchFromMouseEvent imeSetComposition insertText synthesizePinchGesture synthesizeScrollGesture
    synthesizeTapGesture`,
  Page: `bringToFront close crash handleJavaScriptDialog navigate navigateToHistoryEntry reload
    setDocumentContent stopLoading`,
  Target: 'activateTarget closeTarget createTarget disposeBrowserContext',
});

/** What else an outside client may call then: it reads, follows the page, or settles a request from before. */
const LEAVES_ALONE =
  /^(Target|Browser|IO|Accessibility|DOMSnapshot)\.|\.(get|describe|query|request|resolve|search|collect|release|discard|push|take|stream|enable$|disable$)|^Fetch\.|^Runtime\.(addBinding|removeBinding|awaitPromise|runIfWaitingForDebugger|globalLexicalScopeNames)$|^DOM\.performSearch$|^Debugger\.resume$|^Page\.(captureSnapshot|createIsolatedWorld|removeScriptToEvaluateOnNewDocument|setLifecycleEventsEnabled|setDownloadBehavior|\w*[sS]creencast\w*)$/;

/** Settings, whose answers are empty. They take effect when the person hands the window back. */
const CAN_WAIT =
  /^Emulation\.(set|clear|reset)|^Network\.(set(?!Cookie)|emulateNetworkConditions$|overrideNetworkState)|^Page\.set(BypassCSP|Font|InterceptFileChooserDialog)|^Input\.setInterceptDrags$/;

export const leavesAlone = (method: string) => LEAVES_ALONE.test(method);
export const canWait = (method: string) => CAN_WAIT.test(method);
export const passesInTab = (method: string) =>
  IN_A_TAB.has(method) || IN_A_TAB.has(`${method.slice(0, method.indexOf('.'))}.*`);
export const passesInBrowser = (method: string) => IN_THE_BROWSER.has(method);
export const needsCookieAccess = (method: string) => WHOLE_JAR.has(method);
export const drivesPage = (method: string) => DRIVING.has(method);
