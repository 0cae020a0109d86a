import type { BrowserConfig } from '../contract/config/browser.ts';
import { ConiferError } from '../contract/errors.ts';

/** Where Chromium sees the Computer's directories. */
export const SANDBOX_PATHS = {
  profile: '/profile',
  extension: '/conifer/extension',
  downloads: '/conifer/downloads',
  uploads: '/conifer/uploads',
  policies: ['chromium', 'opt/chrome', 'opt/chrome_for_testing'].map((dir) => `/etc/${dir}/policies/managed`),
} as const;

const BLOCK = 2;
const NOWHERE = 'https://nowhere.invalid:1';

/** Managed policies, which neither a page nor a person can change. */
export const POLICIES = {
  // Only the web opens, whoever asks. Another program's scheme would bring a dialog that blocks the page.
  URLBlocklist: ['*'],
  URLAllowlist: ['http://*', 'https://*', 'data:*', 'blob:*', 'about:*'],
  // The viewer is an extension, in whose frame a CDP client could manage every window's tabs.
  AlwaysOpenPdfExternally: true,
  NewTabPageLocation: 'about:blank',
  // Unless it is set to restore its tabs, Chromium drops cookies without an expiry when its last window
  // closes. It finds no tabs to restore: see `prepareProfile`.
  RestoreOnStartup: 1,
  IncognitoModeAvailability: 1,
  BrowserGuestModeEnabled: false,
  BrowserAddPersonEnabled: false,
  TaskManagerEndProcessEnabled: false,
  AllowFileSelectionDialogs: false,
  PrintingEnabled: false,

  // Nothing keeps what a person types or where they went, and no page sees beyond itself.
  PasswordManagerEnabled: false,
  PasswordManagerPasskeysEnabled: false,
  PasswordLeakDetectionEnabled: false,
  AutofillAddressEnabled: false,
  AutofillCreditCardEnabled: false,
  SavingBrowserHistoryDisabled: true,
  SpellcheckEnabled: false,
  ScreenCaptureAllowed: false,
  AudioCaptureAllowed: false,
  VideoCaptureAllowed: false,
  DefaultClipboardSetting: BLOCK,
  DefaultWindowManagementSetting: BLOCK,
  DefaultFileSystemReadGuardSetting: BLOCK,
  DefaultFileSystemWriteGuardSetting: BLOCK,
  // A Computer has no devices, and their choosers would lie over the page.
  DefaultSerialGuardSetting: BLOCK,
  DefaultWebBluetoothGuardSetting: BLOCK,
  DefaultWebHidGuardSetting: BLOCK,
  DefaultWebUsbGuardSetting: BLOCK,
  // A notification shows outside its window, and its click opens a tab in whichever is in front.
  DefaultNotificationsSetting: BLOCK,

  // A page loaded ahead of time would pass by the site list, and a discarded one loses its state.
  NetworkPredictionOptions: 2,
  HighEfficiencyModeEnabled: false,
  // The Computer's own firewall decides what is reachable, and nobody is there to answer the prompt.
  LocalNetworkAccessAllowedForUrls: ['*'],

  // Chromium makes no requests of its own.
  BrowserSignin: 0,
  SyncDisabled: true,
  MetricsReportingEnabled: false,
  SafeBrowsingProtectionLevel: 0,
  SearchSuggestEnabled: false,
  DefaultSearchProviderEnabled: false,
  TranslateEnabled: false,
  AlternateErrorPagesEnabled: false,
  BrowserNetworkTimeQueriesEnabled: false,
  ComponentUpdatesEnabled: false,
  DnsOverHttpsMode: 'off',
  EnableMediaRouter: false,
  BackgroundModeEnabled: false,
  PromotionsEnabled: false,
  // Else a process of its own tries out the machine for a local model.
  GenAILocalFoundationalModelSettings: 1,
  CommandLineFlagSecurityWarningsEnabled: false,
};

export const policiesIgnored = () =>
  new ConiferError(
    'runtime-unavailable',
    `This browser does not read Conifer's policies, so a session could open the profile's files. Set bubblewrap.chromium or docker.image in the config to use Chromium or Google Chrome, which read them from one of: ${SANDBOX_PATHS.policies.join(', ')}.`,
  );

export const DISABLED_FEATURES = [
  // A new widget for each document makes a load a sixth dearer.
  'RenderDocument',
  // Each window would bring hidden pages that double its cost.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  // The profile must outlive its last window.
  'DestroyProfileOnBrowserClose',
  // Tabs of two sessions must not share a process: one could hang the other, or inspect it.
  'ProcessPerSiteUpToMainFrameThreshold',
  // These open windows that belong to no tab.
  'DocumentPictureInPictureAPI',
  'WebPayments',
  // An http address is opened as it is given.
  'HttpsUpgrades',
  'HttpsFirstBalancedModeAutoEnable',
  // While requests are intercepted, this aborts a cross-origin redirect that needs a preflight.
  'AvoidCorsURLLoaderRestartOnRedirect',
  // After input, a page's timers would wait for its next frame, and every action with them.
  'DeferRendererTasksAfterInput',
  // While it shows the page before, and for a moment after, Chromium drops a person's keys and clicks.
  'PaintHolding',
  // Background traffic.
  'AutofillServerCommunication',
  'OptimizationHints',
  'MediaRouter',
  'Translate',
];

const DISABLED_IN_PAGES = [
  // Sign-in pages refuse a browser whose navigator.webdriver is true.
  'AutomationControlled',
  // Policy blocks these. A page that finds them absent falls back on what works, such as a file input.
  'FileSystemAccessLocal',
  'Serial',
  'WebBluetooth',
  'WebHID',
  'WebUSB',
];

export function chromiumCommand(config: BrowserConfig): [string, ...string[]] {
  return [
    'chromium',
    '--remote-debugging-pipe',
    '--enable-unsafe-extension-debugging',
    `--user-data-dir=${SANDBOX_PATHS.profile}`,
    // The cache holds pages that a blind tab saw, so it stays in memory.
    '--disk-cache-dir=/tmp/cache',
    `--disk-cache-size=${config.cache_mb * 1024 * 1024}`,
    // The key of the cookie store must not depend on a keyring being there.
    '--password-store=basic',
    '--no-startup-window',
    '--no-first-run',
    // An error page would load its address again by itself, and that may be a link that changes something.
    '--disable-auto-reload',
    '--no-default-browser-check',
    '--hide-crash-restore-bubble',
    // No toolbar, menu or shortcut leads a person out of their window.
    '--kiosk',
    '--force-app-mode',
    // The hidden toolbar would still be laid out for each frame of its animations. A page's own are not affected.
    '--animation-duration-scale=0',
    `--disable-blink-features=${DISABLED_IN_PAGES.join()}`,
    // A middle click would paste what a person selected in another window.
    '--blink-settings=selectionClipboardBufferAvailable=false',
    `--disable-features=${DISABLED_FEATURES.join()}`,
    // CDP gives only the main process's counters, and wire/resends.ts needs one of the network's.
    '--enable-features=DisableProcessReuse,CDPScreenshotNewSurface,NetworkServiceInProcess2',
    '--renderer-process-limit=4096',
    // A window that nobody looks at works at full speed.
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
    // Else input is dropped for up to half a second on a page that has painted no text.
    '--allow-pre-commit-input',
    '--disable-hang-monitor',
    // Else localStorage reaches the disk after 5 seconds, and after minutes on a site that writes often.
    '--enable-aggressive-domstorage-flushing',
    '--disable-popup-blocking',
    // Automation can neither see nor answer one, so the page would wait for ever.
    '--deny-permission-prompts',
    '--disable-prompt-on-repost',
    '--disable-back-forward-cache',
    '--disable-background-networking',
    '--disable-component-update',
    // No switch stops these two services from being called, but Chromium never connects to port 1.
    `--gaia-url=${NOWHERE}`,
    `--component-updater=url-source=${NOWHERE}`,
    '--disable-component-extensions-with-background-pages',
    '--disable-default-apps',
    '--disable-domain-reliability',
    '--disable-field-trial-config',
    '--disable-breakpad',
    '--disable-gpu',
    '--mute-audio',
    '--ozone-platform=x11',
    `--accept-lang=${config.languages.join()}`,
    ...(config.webgl ? ['--enable-unsafe-swiftshader'] : []),
    ...(config.proxy ? [`--proxy-server=${config.proxy}`] : []),
  ];
}
