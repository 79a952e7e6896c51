// A real OpenID provider on loopback, with the paths and the `oid` claim of Microsoft Entra ID.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export const APP = { tenant: "larkspur", id: "countersign", secret: "secret-of-the-test-app" };

const LOGIN = `<!doctype html><title>Identity provider</title><form method="post">
  <label>Account <input name="account"></label>
  <button>Continue</button> <button name="cancel" value="1">Cancel</button></form>`;

/**
 * Starts it for the Countersign at `app`. Its host is another site than that one, as Entra's is.
 * Any account signs in, and has the object id `oid-of-ACCOUNT`. `nora+finance` is nora, in that group.
 * @param {string} app
 */
export async function identityProvider(app) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://localhost:${port}`;
  const provider = new Provider(url, configuration(app));
  const serve = provider.callback();
  server.on("request", (request, response) => {
    if (request.url?.startsWith("/interaction/")) return interact(provider, request, response);
    // This provider gives a refresh token only under the prompt `consent`.
    request.url = request.url?.replace("prompt=select_account", "prompt=login+consent");
    return serve(request, response);
  });
  return { url, stop: () => server.close().closeAllConnections() };
}

/** @param {string} app @returns {import("oidc-provider").Configuration} */
function configuration(app) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return {
    clients: [
      {
        client_id: APP.id,
        client_secret: APP.secret,
        token_endpoint_auth_method: "client_secret_post",
        grant_types: ["authorization_code", "refresh_token"],
        redirect_uris: [`${app}/sign-in/openid/callback`, `${app}/account/connections/callback`],
      },
    ],
    routes: {
      authorization: `/${APP.tenant}/oauth2/v2.0/authorize`,
      token: `/${APP.tenant}/oauth2/v2.0/token`,
    },
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["key-of-the-test"] },
    scopes: ["openid", "offline_access", "business-central"],
    claims: { openid: ["sub"], profile: ["oid", "name", "preferred_username", "groups"] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    rotateRefreshToken: true,
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => {
      const [account, ...groups] = sub.split("+");
      const person = { oid: `oid-of-${account}`, name: account.toUpperCase(), preferred_username: `${account}@larkspur.example` };
      return { accountId: sub, claims: () => ({ sub, ...person, groups: groups.map((it) => `id-of-${it}`) }) };
    },
    renderError: (context, error) => void (context.body = error),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
  };
}

/**
 * @param {Provider} provider
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function interact(provider, request, response) {
  if (request.method === "GET") return response.setHeader("content-type", "text/html").end(LOGIN);
  const form = new URLSearchParams(await text(request));
  if (form.has("cancel")) {
    const refusal = { error: "access_denied", error_description: "The user cancelled" };
    return provider.interactionFinished(request, response, refusal);
  }
  const accountId = String(form.get("account"));
  const grant = new provider.Grant({ accountId, clientId: APP.id });
  grant.addOIDCScope(String((await provider.interactionDetails(request, response)).params.scope));
  const granted = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, granted);
}
