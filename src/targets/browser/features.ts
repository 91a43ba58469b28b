// Chromium loads pages for its own address bar, and a spare renderer, with each context: three quarters of its CPU.
const COSTLY = `WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup PreloadTopChromeWebUI InitialWebUI
  WebUIReloadButton SpareRendererForSitePerProcess`;

// Only the last --disable-features counts, so Playwright's own list is repeated.
const OF_PLAYWRIGHT = `AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
  DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
  NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView
  TcpPortRandomizationWin ThirdPartyStoragePartitioning Translate msEdgeUpdateLaunchServicesPreferredVersion
  msForceBrowserSignIn`;

export const DISABLED_FEATURES = `${COSTLY} ${OF_PLAYWRIGHT}`.split(/\s+/);
